"""Folds the backlog into the counts."""

import logging
import random
import time
from collections.abc import Iterable
from typing import cast

from django.db import OperationalError, transaction
from django.db.models import Max, QuerySet
from msgspec import msgpack

from experiments.analysis.counting import delta, impressions
from experiments.analysis.counting.assessment import Assessment, assess, buyers
from experiments.analysis.counting.attribution import Result
from experiments.models import Backlog, Conflict, Exposure, Ledger, Outcome, Report, sql
from experiments.models.backlog import MAX_WORK

logger = logging.getLogger(__name__)


def fold_for(seconds: float) -> None:
    """Fold all projects' backlogs, a step each in turn, so that a busy one delays no other."""
    deadline = time.monotonic() + seconds
    behind = list(Backlog.objects.values_list("project", flat=True).distinct())
    random.shuffle(behind)  # Workers that run at once then seldom do the same work.
    while behind := [project_id for project_id in behind if _fold_alone(project_id)]:
        if time.monotonic() > deadline:
            return


def _fold_alone(project_id: int) -> bool:
    try:
        return fold(project_id)
    except OperationalError:
        raise  # The database is away for every project.
    except Exception:
        logger.exception("Counting failed for project %s", project_id)
        return False


def catch_up(project_id: int) -> None:
    """Count everything that was acknowledged before this call."""
    backlog = Backlog.objects.filter(project_id=project_id)
    if last := backlog.aggregate(last=Max("id"))["last"]:
        while backlog.filter(id__lte=last).exists():
            fold(project_id)


def fold(project_id: int) -> bool:
    """One bounded step. Returns whether there may be more to do.

    The work is done outside any lock, and kept only if no other worker has written meanwhile.
    """
    ledger = Ledger.of(project_id)
    backlog = Backlog.objects.filter(project_id=project_id)
    notes, size = [], 0
    for note, visitors in backlog.order_by("id").values_list("id", "size")[:MAX_WORK]:
        if size < MAX_WORK:
            notes.append(note)
            size += visitors
    if not notes:
        return False
    taken = backlog.filter(pk__in=sql.among(notes))
    ids = visitors_in(project_id, taken)
    changes = [each for each in assess(project_id, ids, ledger.horizon) if each.changed]
    ranked = impressions.assess(project_id, ids)

    # Read last, and all of them, so that every exposure assessed above is counted as a visitor.
    change, segments = delta.Delta(ledger.horizon), delta.Segments()
    arrived = add_arrivals(change, backlog)
    for assessment in changes:
        change.add_change(assessment)
    cells = change.cells(segments)
    rows = delta.added_to_stored(cells)

    with transaction.atomic():
        if not Ledger.advance(project_id, version=ledger.version):
            return True
        delta.store(rows)
        segments.save()
        _store_assessments(changes)
        ranked.store()
        taken.delete()
        backlog.filter(pk__in=sql.among(arrived)).update(arrivals=None)
        Report.objects.filter(experiment__in={cell[0] for cell in cells}).outdate()
    return size >= MAX_WORK


def visitors_in(project_id: int, notes: QuerySet[Backlog]) -> set[str]:
    ids: set[str] = set()
    purchases = []
    for visitors, repriced in notes.values_list("visitors", "repriced"):
        ids.update(msgpack.decode(visitors))
        purchases += msgpack.decode(repriced)
    return ids | buyers(project_id, purchases)


def add_arrivals(change: delta.Delta, backlog: QuerySet[Backlog]) -> list[int]:
    """Add the new exposures of all notes to `change`, and return those notes' ids."""
    ids = []
    for id_, arrivals in (
        backlog.exclude(arrivals=None).order_by("id").values_list("id", "arrivals")
    ):
        ids.append(id_)
        change.add_arrivals(msgpack.decode(cast(bytes, arrivals)))
    return ids


def _store_assessments(changes: Iterable[Assessment]) -> None:
    rewritten, outcomes, conflicts = [], [], []
    flags: dict[bool, list[int]] = {True: [], False: []}
    for assessment in changes:
        exposure = assessment.exposure
        if assessment.stored:
            rewritten.append(exposure.id)
        for goal, result in assessment.results.items():
            outcomes.append((exposure.id, exposure.experiment_id, goal, *result))
        if assessment.superseded != exposure.superseded:
            flags[assessment.superseded].append(exposure.id)
        if exposure.variant != assessment.first.variant:
            conflicts.append((exposure.experiment_id, assessment.first.visitor))
    if rewritten:
        Outcome.objects.filter(exposure__in=sql.among(rewritten)).delete()
    sql.insert(Outcome, ("exposure_id", "experiment_id", "goal", *Result._fields), outcomes)
    for superseded, ids in flags.items():
        if ids:
            Exposure.objects.filter(pk__in=sql.among(ids)).update(superseded=superseded)
    Conflict.record(conflicts)
