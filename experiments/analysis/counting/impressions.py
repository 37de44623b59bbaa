"""Counts rankings: which item, in which position, each conversion belongs to."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import F
from msgspec import json

from experiments.models import Alias, Event, Experiment, ExperimentGoal, Report, sql
from experiments.models.backlog import visitors_of
from experiments.models.fields import DAY
from experiments.models.ranking import Impression, Item, ItemCount

KEYS = ("experiment_id", "item_id", "position")
SUMS = ("impressions", "conversions")
Cell = tuple[int, int, int]  # As KEYS.


class Shown(NamedTuple):
    """The fields of an Impression. Tuples order by time."""

    time: int
    id: int
    visitor: str
    experiment_id: int
    items: str
    counted: str


@dataclass
class Change:
    """A change to the items' counts. Store it only while holding the ledger."""

    impressions: Counter[Cell] = field(default_factory=Counter)
    conversions: Counter[Cell] = field(default_factory=Counter)
    marks: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    visitors: set[str] = field(default_factory=set)

    def mark(self, row: Shown, converted: set[int]) -> None:
        """Make `row` count with these positions converted."""
        counted = json.encode(sorted(converted)).decode()
        if counted != row.counted:
            self.marks[counted].append(row.id)
            self.visitors.add(row.visitor)
            self.move(row, row.counted, counted)

    def move(self, row: Shown, before: str, after: str) -> None:
        cells = [(row.experiment_id, id_, at) for at, id_ in enumerate(json.decode(row.items))]
        if after and not before:
            self.impressions.update(cells)
        elif before and not after:
            self.impressions.subtract(cells)
        for counted, sign in ((before, -1), (after, 1)):
            for position in json.decode(counted or "[]"):
                self.conversions[cells[position]] += sign

    def rows(self) -> list[tuple[int, ...]]:
        cells = self.impressions.keys() | self.conversions.keys()
        rows = ((*cell, self.impressions[cell], self.conversions[cell]) for cell in cells)
        return [row for row in rows if row[-1] or row[-2]]

    def store(self) -> None:
        for counted, ids in self.marks.items():
            Impression.objects.filter(pk__in=sql.among(ids)).update(counted=counted)
        if rows := self.rows():
            _add(rows, SUMS)
            Report.objects.filter(experiment__in={row[0] for row in rows}).outdate()


def assess(project_id: int, ids: set[str]) -> Change:
    """What the impressions of `ids`, and of ids linked to them, should change in the counts."""
    change, rankings = Change(), _rankings(project_id)
    if not rankings:
        return change
    roots = Alias.roots(project_id, ids)
    ids = ids.union(roots, roots.values())
    events = _events(project_id, ids, roots, rankings)
    active = {id_ for id_ in ids if roots.get(id_, id_) in events}
    # With no events, a row that is counted as unconverted has nothing to change.
    unsettled = _shown(project_id, ids - active, "t.counted <> '[]'")
    histories: dict[tuple[str, int], list[Shown]] = defaultdict(list)
    for row in _shown(project_id, active) + unsettled:
        histories[roots.get(row.visitor, row.visitor), row.experiment_id].append(row)
    for (root, ranking), rows in histories.items():
        theirs = events.get(root, {}).get(ranking)
        converted = _attribute(rows, theirs, rankings[ranking][1]) if theirs else {}
        for row in rows:
            change.mark(row, converted.get(row.id, set()))
    return change


def audit(project_id: int) -> tuple[Change, set[str]]:
    """What the counts lack of their rows' marks, and the ids whose marks the events contradict."""
    drift, stale = Change(), set()
    for ids in visitors_of(Impression.objects.filter(project_id=project_id)):
        stale |= assess(project_id, ids).visitors
        for row in _shown(project_id, ids):
            drift.move(row, "", row.counted)
    unsealed = [F(name) - F(f"sealed_{name}") for name in SUMS]
    stored = ItemCount.objects.filter(experiment__project=project_id).values_list(*KEYS, *unsealed)
    for experiment, item, position, impressions, conversions in stored.iterator():
        drift.impressions[experiment, item, position] -= impressions
        drift.conversions[experiment, item, position] -= conversions
    return drift, stale


def remove(project_id: int, ids: set[str], *, before: int | None = None) -> None:
    """Delete these ids' impressions and take them out of the counts. Hold the ledger.

    Given a time, only those `before` it go, and their counts stay, sealed.
    """
    rows = _shown(project_id, ids, "true" if before is None else f"t.time < {before:d}")
    change = Change()
    for row in rows:
        change.move(row, *((row.counted, "") if before is None else ("", row.counted)))
    Impression.objects.filter(pk__in=sql.among([row.id for row in rows])).delete()
    if before is None:
        change.store()
    else:
        _add(change.rows(), tuple(f"sealed_{name}" for name in SUMS))


def _add(rows: list[tuple[int, ...]], to: tuple[str, ...]) -> None:
    table = ItemCount._meta.db_table
    pairs = zip(to, SUMS, strict=True)
    added = ", ".join(f"{sum_} = {table}.{sum_} + excluded.{name}" for sum_, name in pairs)
    sql.insert(
        ItemCount, KEYS + SUMS, rows, f"ON CONFLICT ({', '.join(KEYS)}) DO UPDATE SET {added}"
    )


def _attribute(
    rows: list[Shown], events: list[tuple[int, int]], window: int
) -> dict[int, set[int]]:
    """Each event goes to the last list before it that had its item. By the impression's id."""
    waiting = sorted(rows, reverse=True)
    last: dict[int, tuple[Shown, int]] = {}
    converted: dict[int, set[int]] = defaultdict(set)
    for time, item in sorted(events):
        while waiting and waiting[-1].time <= time:
            row = waiting.pop()
            last.update({id_: (row, at) for at, id_ in enumerate(json.decode(row.items))})
        if item in last:
            row, position = last[item]
            if time <= row.time + window:
                converted[row.id].add(position)
    return converted


def _rankings(project_id: int) -> dict[int, tuple[str, int]]:
    """The goal and the window of each."""
    uses = ExperimentGoal.objects.filter(
        experiment__project=project_id,
        experiment__mode=Experiment.Mode.RANKING,
        role=ExperimentGoal.Role.PRIMARY,
    ).values_list("experiment", "goal__key", "experiment__window_days")
    return {ranking: (goal, days * DAY) for ranking, goal, days in uses}


def _events(
    project_id: int, ids: set[str], roots: dict[str, str], rankings: dict[int, tuple[str, int]]
) -> dict[str, dict[int, list[tuple[int, int]]]]:
    """The time and the item's id of each event, by root id and ranking."""
    fields, only = ("visitor", "goal", "time", "item"), "t.item IS NOT NULL AND t.refunds IS NULL"
    named = [
        (roots.get(visitor, visitor), ranking, time, key)
        for visitor, goal, time, key in sql.of_visitors(Event, fields, project_id, ids, only)
        for ranking, (wanted, _) in rankings.items()
        if goal == wanted
    ]
    keys = {(ranking, key) for _, ranking, _, key in named}
    items = {row[:2]: row[2] for row in sql.matching(Item, ("experiment_id", "key"), ("id",), keys)}
    events: dict[str, dict[int, list[tuple[int, int]]]] = {}
    for root, ranking, time, key in named:
        if item := items.get((ranking, key)):
            events.setdefault(root, {}).setdefault(ranking, []).append((time, item))
    return events


def _shown(project_id: int, ids: set[str], only: str = "true") -> list[Shown]:
    return list(map(Shown._make, sql.of_visitors(Impression, Shown._fields, project_id, ids, only)))
