"""A change to the counts, built up in memory and added in one statement."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import add

import msgspec

from experiments.analysis.counting.assessment import Assessment, Seen
from experiments.analysis.counting.attribution import Result
from experiments.models import Count, Segment, sql
from experiments.models.backlog import Arrival
from experiments.models.count import UNIT
from experiments.models.fields import DAY

MAX_VALUES = 20  # For one name in one experiment, first come.
MAX_CONTEXTS = 200
OTHER = "other"

KEYS = ("experiment_id", "segment", "goal", "allocation_id", "day", "variant")
SUMS = (
    *("visitors", "converters", "total", "squares", "capped", "capped_squares"),
    *("before", "before_squares", "products"),
)
NOTHING = (0,) * len(SUMS)

Cell = tuple[int, str, str, int, int, int]  # As KEYS.
Sums = tuple[int, ...]  # As SUMS.


class Delta:
    def __init__(self, horizon: int) -> None:
        self._horizon = horizon  # Days before it are sealed.
        # Keyed by an exposure's whole segment, until `cells` spreads it over each name.
        self._sums: dict[Cell, Sums] = {}

    def add_arrivals(self, arrivals: Iterable[Arrival]) -> None:
        for experiment, allocation, day, variant, segment, number in arrivals:
            cell = (experiment, segment, "", allocation, day, variant)
            add_to(self._sums, cell, (number, *NOTHING[1:]))

    def add(self, exposure: Seen, counted: bool, results: Mapping[str, Result], sign: int) -> None:
        """Add what one exposure contributes, or with a `sign` of -1 take it away."""
        where = (exposure.experiment_id, exposure.segment)
        when = (exposure.allocation_id, exposure.time // DAY, exposure.variant)
        if counted:
            add_to(self._sums, (*where, "", *when), (sign, *NOTHING[1:]))
        for goal, result in results.items():
            y, c, x = (
                round(result.value * UNIT),
                round(result.capped * UNIT),
                round(result.before * UNIT),
            )
            sums = (0, int(result.converted), y, y * y, c, c * c, x, x * x, x * c)
            add_to(self._sums, (*where, goal, *when), sums if sign > 0 else negated(sums))

    def add_change(self, assessment: Assessment) -> None:
        exposure, was_counted = assessment.exposure, not assessment.exposure.superseded
        moved = was_counted == assessment.superseded
        self.add(exposure, moved and was_counted, assessment.stored, -1)
        self.add(exposure, moved and not was_counted, assessment.results, +1)

    def cells(self, segments: "Segments") -> dict[Cell, Sums]:
        cells: dict[Cell, Sums] = {}
        for (experiment, segment, goal, allocation, day, variant), sums in self._sums.items():
            for label in segments.labels(experiment, segment) if day >= self._horizon else ():
                add_to(cells, (experiment, label, goal, allocation, day, variant), sums)
        return cells


class Segments:
    """Which values each experiment counts by themselves."""

    def __init__(self) -> None:
        self._admitted: dict[int, dict[str, set[str]]] = {}
        self._labels: dict[tuple[int, str], list[str]] = {}
        self._new: list[Segment] = []

    def labels(self, experiment_id: int, segment: str) -> list[str]:
        """The rows of Count that an exposure belongs in: everyone's, and one for each name."""
        if (experiment_id, segment) not in self._labels:
            values = msgspec.json.decode(segment or "{}").items()
            named = [f"{name}={self._admit(experiment_id, name, value)}" for name, value in values]
            self._labels[experiment_id, segment] = ["", *named]
        return self._labels[experiment_id, segment]

    def save(self) -> None:
        Segment.objects.bulk_create(self._new, ignore_conflicts=True)

    def _admit(self, experiment_id: int, name: str, value: str) -> str:
        if experiment_id not in self._admitted:
            self._admitted[experiment_id] = defaultdict(set)
            for row in Segment.objects.filter(experiment_id=experiment_id):
                self._admitted[experiment_id][row.name].add(row.value)
        values = self._admitted[experiment_id][name]
        if value not in values:
            if len(values) >= (MAX_CONTEXTS if name == "context" else MAX_VALUES):
                return OTHER
            values.add(value)
            self._new.append(Segment(experiment_id=experiment_id, name=name, value=value))
        return value


def add_to(cells: dict[Cell, Sums], cell: Cell, sums: Sequence[int]) -> None:
    cells[cell] = tuple(map(add, cells.get(cell, NOTHING), sums))


def negated(sums: Iterable[int]) -> Sums:
    return tuple([-each for each in sums])


def added_to_stored(change: Mapping[Cell, Sums]) -> list[tuple[int | str, ...]]:
    """The rows of Count after `change`. They hold only while the ledger's version does."""
    cells = {cell: sums for cell, sums in change.items() if any(sums)}
    for row in sql.matching(Count, KEYS, SUMS, cells):
        add_to(cells, row[: len(KEYS)], [int(each) for each in row[len(KEYS) :]])
    return [(*cell, *sums[:2], *map(str, sums[2:])) for cell, sums in cells.items()]


def store(rows: Sequence[Sequence[int | str]]) -> None:
    sql.upsert(Count, KEYS, SUMS, rows)
