"""An experiment's settings and counts, as arrays. Raw rows are not read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.db.models import FloatField, Q
from django.db.models.functions import Cast
from django.utils import timezone
from numpy.typing import NDArray

from experiments.analysis.report import Lineup, Tally
from experiments.models import Allocation, Count, Experiment, ExperimentGoal, Goal, Variant
from experiments.models.count import UNIT
from experiments.models.fields import DAY, to_micros
from experiments.stats import History, Values
from experiments.stats.sample import Floats

CONTEXT = "context="
UNITS = {
    **dict.fromkeys(("total", "capped", "before"), UNIT),
    **dict.fromkeys(("capped_squares", "before_squares", "products"), UNIT**2),
}
FIELDS = ("converters", *UNITS)
VALUE_SUMS = ("capped", "capped_squares")
_ALLOCATIONS = 2**40  # Packs a day and an allocation's id into one sortable number.


@dataclass(frozen=True)
class Table:
    """One segment's counts: a row per period, oldest first, and a column per variant."""

    days: NDArray[np.int64]
    allocations: NDArray[np.int64]
    visitors: Floats
    sums: dict[str, dict[str, Floats]]
    """By goal, then by field of Count."""

    @classmethod
    def of(cls, rows: dict[str, list[Any]], fields: Sequence[str], variants: int) -> Self:
        """Each goal's rows are day, allocation, variant, visitors and then `fields`."""
        arrays = {goal: np.array(each, dtype=float) for goal, each in rows.items()}
        arrays = {goal: each[each[:, 2] < variants] for goal, each in arrays.items()}
        packed = {goal: _pack(each) for goal, each in arrays.items()}
        periods = np.unique(np.concatenate([np.zeros(0, np.int64), *packed.values()]))
        grids = {}
        for goal, each in arrays.items():
            grids[goal] = np.zeros((1 + len(fields), len(periods), variants))
            cells = np.searchsorted(periods, packed[goal]), each[:, 2].astype(int)
            np.add.at(grids[goal].transpose(1, 2, 0), cells, each[:, 3:])
        visitors = grids.pop("", np.zeros((1, len(periods), variants)))[0].clip(0)
        sums = {}
        for goal, grid in grids.items():
            # A conversion can be counted a moment before its exposure; such a cell waits for it.
            grid *= (visitors > 0) & (grid[1] <= visitors)
            sums[goal] = {f: grid[i] / UNITS.get(f, 1) for i, f in enumerate(fields, start=1)}
        days, allocations = np.divmod(periods, _ALLOCATIONS)
        return cls(days, allocations, visitors, sums)

    def tally(self, use: ExperimentGoal) -> Tally:
        sums = defaultdict(lambda: np.zeros_like(self.visitors), self.sums.get(use.goal.key, {}))
        valued = use.goal.kind != Goal.Kind.CONVERSION
        history = History(sums["before"], sums["before_squares"], sums["products"])
        return Tally(
            self.visitors,
            sums["converters"],
            values=Values(sums["capped"], sums["capped_squares"].clip(0)) if valued else None,
            uncapped=sums["total"] if valued else None,
            cap=use.cap if valued else None,
            history=history if sums["before_squares"].any() else None,
            lower_is_better=use.goal.lower_is_better,
            key=use.goal.key,
            name=str(use.goal),
            currency=use.goal.project.currency if use.goal.kind == Goal.Kind.VALUE else None,
        )


class Evidence:
    """Counts are read first, so that every allocation and variant that they name is known."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.now: datetime = timezone.now()
        self.today = to_micros(self.now) // DAY
        self.uses = list(experiment.goals.select_related("goal__project"))
        self.primary = next(u for u in self.uses if u.role == ExperimentGoal.Role.PRIMARY)
        wanted = Q(segment="")
        if experiment.context_by:
            wanted |= Q(segment__startswith=CONTEXT, goal__in=["", self.primary.goal.key])
        self._rows = self._read(wanted, self.uses, list(UNITS))
        self.allocations: dict[int, Allocation] = {a.id: a for a in experiment.allocations.all()}
        self.variants: list[Variant] = list(experiment.variants.all())
        self.table = Table.of(self._rows[""], FIELDS, len(self.variants))
        self.tally = self.table.tally(self.primary)

    @cached_property
    def current(self) -> dict[str, Floats]:
        """The weights in force for each context. A draft has those that it will start with."""
        planned = np.array([variant.weight for variant in self.variants])
        latest = {allocation.context: allocation for allocation in self.allocations.values()}
        return {"": planned / planned.sum()} | {c: self.weights_of(a) for c, a in latest.items()}

    @cached_property
    def period_weights(self) -> Floats:
        rows = [self.weights_of(self.allocations[id_]) for id_ in self.table.allocations.tolist()]
        return np.reshape(rows, (-1, len(self.variants)))

    @cached_property
    def lineup(self) -> Lineup:
        used = self.period_weights[self.table.visitors.any(1)]
        return Lineup(
            keys=[variant.key for variant in self.variants],
            names=[str(variant) for variant in self.variants],
            weights=self.current[""].tolist(),
            active=[variant.weight > 0 for variant in self.variants],
            weights_changed=not np.allclose(used, used[:1], rtol=0, atol=1e-9),
            margin=min(self.experiment.min_effect, 0.999),
        )

    @cached_property
    def segments(self) -> dict[str, Table]:
        """The primary goal for each "name=value"."""
        sums = () if self.tally.values is None else VALUE_SUMS
        rows = self._read(Q(segment__gt="") & ~Q(segment__startswith=CONTEXT), [self.primary], sums)
        fields, variants = ["converters", *sums], len(self.variants)
        tables = {segment: Table.of(rows[segment], fields, variants) for segment in sorted(rows)}
        return {segment: table for segment, table in tables.items() if table.visitors.any()}

    @cached_property
    def contexts(self) -> dict[str, Table]:
        """Every context that has visitors or weights. The default one ("") has all the rest."""
        rows = {s.removeprefix(CONTEXT): self._rows[s] for s in sorted(self._rows) if s}
        rest = {goal: list(each) for goal, each in self._rows[""].items()}
        for by_goal in rows.values():
            for goal, each in by_goal.items():
                rest[goal] += [(*row[:3], *(-count for count in row[3:])) for row in each]
        every = {context: rows.get(context, {}) for context in self.current} | rows | {"": rest}
        return {c: Table.of(each, FIELDS, len(self.variants)) for c, each in every.items()}

    def ages(self, table: Table) -> NDArray[np.int64]:
        """Of each period, in days. A table with none is read as one empty period."""
        return (self.today - table.days).clip(0) if len(table.days) else np.zeros(1, np.int64)

    def weights_for(self, context: str) -> Floats:
        return self.current.get(context, self.current[""])

    def weights_of(self, allocation: Allocation) -> Floats:
        return np.array(allocation.weights + [0.0] * (len(self.variants) - len(allocation.weights)))

    def _read(
        self, segments: Q, uses: Sequence[ExperimentGoal], sums: Sequence[str]
    ) -> dict[str, dict[str, list[Any]]]:
        """One query, so that visitors and conversions are from the same moment."""
        goals = ["", *(use.goal.key for use in uses)]
        counts = Count.objects.filter(segments, experiment=self.experiment, goal__in=goals)
        columns = ("segment", "goal", "day", "allocation", "variant", "visitors", "converters")
        rows: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for row in counts.values_list(*columns, *(Cast(name, FloatField()) for name in sums)):
            rows[row[0]][row[1]].append(row[2:])
        return rows


def _pack(rows: Floats) -> NDArray[np.int64]:
    return rows[:, 0].astype(np.int64) * _ALLOCATIONS + rows[:, 1].astype(np.int64)
