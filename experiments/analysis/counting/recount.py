"""Compares the counts with the raw rows, and mends them. Both are safe beside running servers."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from experiments.analysis.counting import delta, impressions
from experiments.analysis.counting.assessment import Assessment, assess
from experiments.analysis.counting.folding import add_arrivals, catch_up, visitors_in
from experiments.models import Alias, Backlog, Count, Exposure, Ledger, Outcome, Report, sql
from experiments.models.backlog import visitors_of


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
    """Check that the counts, with the backlog that is still to be folded, equal a recount."""
    exposures, wrong = 0, set()
    with sql.snapshot():
        horizon = Ledger.horizon_of(project_id)
        recounted, pending, segments = delta.Delta(horizon), delta.Delta(horizon), delta.Segments()
        backlog = Backlog.objects.filter(project_id=project_id)
        add_arrivals(pending, backlog)
        waiting = visitors_in(project_id, backlog)
        roots = Alias.roots(project_id, waiting)
        waiting.update(roots, roots.values())
        for each in _every_exposure(project_id, horizon):
            exposures += 1
            recounted.add(each.exposure, not each.superseded, each.results, +1)
            if each.changed and each.root in waiting:
                pending.add_change(each)
            elif each.changed:
                wrong.add(each.exposure.visitor)
        item_drift, stale = impressions.audit(project_id)
        wrong |= stale - waiting

        drift = {cell: delta.negated(sums) for cell, sums in pending.cells(segments).items()}
        for cell, sums in recounted.cells(segments).items():
            delta.add_to(drift, cell, sums)
        stored = Count.objects.filter(experiment__project=project_id, day__gte=horizon)
        for row in stored.values_list(*delta.KEYS, *delta.SUMS).iterator():
            delta.add_to(drift, row[: len(delta.KEYS)], delta.negated(row[len(delta.KEYS) :]))
    drift = {cell: sums for cell, sums in drift.items() if any(sums)}
    return Audit(exposures, drift, wrong, segments, item_drift)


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


def _every_exposure(project_id: int, horizon: int) -> Iterator[Assessment]:
    for ids in visitors_of(Exposure.objects.filter(project_id=project_id)):
        assessed = assess(project_id, ids, horizon, quiet_too=True)
        yield from (each for each in assessed if each.exposure.visitor in ids)
