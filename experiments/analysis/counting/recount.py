"""Compares the counts with the raw rows, and mends them. Both are safe beside running servers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Sum

from experiments.analysis.counting import delta, impressions
from experiments.analysis.counting.assessment import Assessment, Seen, assess
from experiments.analysis.counting.attribution import Result
from experiments.analysis.counting.folding import add_arrivals, catch_up, visitors_in
from experiments.models import (
    Alias,
    Backlog,
    Count,
    Event,
    Experiment,
    Exposure,
    Ledger,
    Outcome,
    Report,
    sql,
)
from experiments.models.backlog import Arrival, visitors_of
from experiments.models.fields import DAY


@dataclass(frozen=True)
class Audit:
    exposures: int
    drift: dict[delta.Cell, delta.Sums]  # What each wrong count lacks.
    wrong_visitors: set[str]  # Whose stored outcomes differ from their raw rows.
    segments: delta.Segments
    item_drift: impressions.Change

    @property
    def wrong_counts(self) -> int:
        return len(self.drift) + len(self.item_drift.rows())

    @property
    def clean(self) -> bool:
        return not self.wrong_counts and not self.wrong_visitors


def audit(project_id: int) -> Audit:
    """Check that the counts, with the backlog that is still to be folded, equal a recount.

    First each visitor's outcomes are checked against the raw rows, then each experiment's counts
    against its exposures and outcomes. So only one experiment's counts are in memory at a time.
    """
    wrong = set()
    with sql.snapshot():
        horizon = Ledger.horizon_of(project_id)
        missed, pending, segments = delta.Delta(horizon), delta.Delta(horizon), delta.Segments()
        backlog = Backlog.objects.filter(project_id=project_id)
        add_arrivals(pending, backlog)
        waiting = visitors_in(project_id, backlog)
        roots = Alias.roots(project_id, waiting)
        waiting.update(roots, roots.values())
        for each in _eventful_exposures(project_id, horizon):
            if each.changed and each.root not in waiting:
                wrong.add(each.exposure.visitor)
                missed.add_change(each)
        item_drift, stale = impressions.audit(project_id)
        wrong |= stale - waiting

        drift = {cell: delta.negated(sums) for cell, sums in pending.cells(segments).items()}
        for cell, sums in missed.cells(segments).items():
            delta.add_to(drift, cell, sums)
        exposures = Exposure.objects.filter(project_id=project_id, time__gte=horizon * DAY)
        for experiment_id, arrivals in _arrivals_by_experiment(project_id, exposures):
            for cell, sums in _recounted(experiment_id, arrivals, horizon).cells(segments).items():
                delta.add_to(drift, cell, sums)
            stored = Count.objects.filter(experiment=experiment_id, day__gte=horizon)
            for row in stored.values_list(*delta.KEYS, *delta.SUMS).iterator():
                delta.add_to(drift, row[: len(delta.KEYS)], delta.negated(row[len(delta.KEYS) :]))
            drift = {cell: sums for cell, sums in drift.items() if any(sums)}
        return Audit(exposures.count(), drift, wrong, segments, item_drift)


def repair(project_id: int) -> Audit:
    """Make the counts equal a recount. Returns what was found before."""
    catch_up(project_id)
    repairs = Ledger.of(project_id).repairs
    found = remaining = audit(project_id)
    if found.wrong_visitors:
        _start_over(project_id, found.wrong_visitors)
        catch_up(project_id)
        remaining = audit(project_id)
    if remaining.wrong_counts:
        # Counts are sums, so the difference still holds after any folding since the audit.
        with transaction.atomic():
            if Ledger.advance(project_id, repairs=repairs):
                Ledger.objects.filter(project_id=project_id).update(repairs=F("repairs") + 1)
                delta.store(delta.added_to_stored(remaining.drift))
                remaining.segments.save()
                remaining.item_drift.store()
                Report.objects.filter(experiment__in={c[0] for c in remaining.drift}).outdate()
    return found


@transaction.atomic
def _start_over(project_id: int, visitors: set[str]) -> None:
    """Drop what was derived for these visitors. The drift that this leaves is mended after."""
    Ledger.claim(project_id)
    ids = sql.among([id_ for (id_,) in sql.of_visitors(Exposure, ["id"], project_id, visitors)])
    Exposure.objects.filter(pk__in=ids).update(superseded=False)
    Outcome.objects.filter(exposure__in=ids).delete()
    Backlog.revisit(project_id, visitors)


def _eventful_exposures(project_id: int, horizon: int) -> Iterator[Assessment]:
    """All but those with no event, no link and nothing derived, which cannot be wrong."""
    id_, aliases = OuterRef("visitor"), Alias.objects.filter(project_id=project_id)
    eventful = Exposure.objects.filter(
        Q(superseded=True)
        | sql.probe(Event.objects.filter(project_id=project_id, visitor=id_))
        | sql.probe(aliases.filter(visitor=id_))
        | sql.probe(aliases.filter(root=id_))
        | sql.probe(Outcome.objects.filter(exposure=OuterRef("pk"))),
        project_id=project_id,
    )
    for ids in visitors_of(eventful):
        assessed = assess(project_id, ids, horizon, quiet_too=True)
        yield from (each for each in assessed if each.exposure.visitor in ids)


def _arrivals_by_experiment(
    project_id: int, exposures: QuerySet[Exposure]
) -> Iterator[tuple[int, Iterable[Arrival]]]:
    """The database adds them up in one pass. An experiment with none may still have counts."""
    cell = ("experiment_id", "allocation_id", "day", "variant", "segment")
    counted = exposures.filter(superseded=False).annotate(day=F("time") / DAY).values(*cell)
    rows = counted.annotate(number=Sum(1)).order_by(*cell).values_list(*cell, "number")
    remaining = set(Experiment.objects.filter(project_id=project_id).values_list("pk", flat=True))
    for experiment_id, arrivals in groupby(rows.iterator(), itemgetter(0)):
        remaining.discard(experiment_id)
        yield experiment_id, arrivals
    yield from ((experiment_id, ()) for experiment_id in remaining)


def _recounted(experiment_id: int, arrivals: Iterable[Arrival], horizon: int) -> delta.Delta:
    recounted = delta.Delta(horizon)
    recounted.add_arrivals(arrivals)
    seen = [f"exposure__{name}" for name in Seen._fields]
    outcomes = Outcome.objects.filter(experiment=experiment_id)
    for goal, *row in outcomes.values_list("goal", *seen, *Result._fields).iterator():
        recounted.add(Seen(*row[: len(seen)]), False, {goal: Result(*row[len(seen) :])}, +1)
    return recounted
