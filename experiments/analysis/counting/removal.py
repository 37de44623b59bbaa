"""Deleting raw rows, so that the counts still equal a recount of those that stay."""

from typing import Any

from django.db import transaction
from django.db.models import CharField, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat

from experiments.analysis.counting import delta, impressions
from experiments.analysis.counting.assessment import assess, buyers
from experiments.analysis.counting.folding import catch_up
from experiments.models import (
    Alias,
    Backlog,
    Conflict,
    Event,
    Experiment,
    Exposure,
    Ledger,
    Outcome,
    Report,
    sql,
)
from experiments.models.backlog import visitors_of
from experiments.models.fields import DAY, to_datetime
from experiments.models.ranking import Impression


@transaction.atomic
def forget(project_id: int, ids: set[str]) -> None:
    """Delete all rows of these ids, which are whole visitors, and take them out of the counts."""
    horizon = Ledger.claim(project_id).horizon
    change = delta.Delta(horizon)
    assessed = list(assess(project_id, ids, horizon, quiet_too=True))
    for each in assessed:
        change.add(each.exposure, not each.exposure.superseded, each.stored, -1)
    segments = delta.Segments()
    cells = change.cells(segments)
    delta.store(delta.added_to_stored(cells))
    segments.save()
    Report.objects.filter(experiment__in={cell[0] for cell in cells}).outdate()

    theirs = {"project_id": project_id, "visitor__in": ids}
    impressions.remove(project_id, ids)
    # An exposure that has committed since then is new data: it stays, and will be counted.
    settled = Q(pk__in=[each.exposure.id for each in assessed]) | Q(time__lt=horizon * DAY)
    _drop_exposures(Exposure.objects.filter(settled, **theirs))
    _drop_events(project_id, Event.objects.filter(**theirs))
    Alias.objects.filter(**theirs).delete()
    experiments = Experiment.objects.filter(project=project_id)
    Conflict.objects.filter(experiment__in=experiments, visitor__in=ids).delete()


def seal(project_id: int, day: int) -> list[int]:
    """Fix the counts of periods before `day`, and delete the rows that only they need.

    An exposure keeps its visitor in their variant, so it stays until its whole experiment has
    ended before that day. Returns the ids of those experiments. Each step is a short transaction.
    """
    catch_up(project_id)
    with transaction.atomic():
        day = max(day, Ledger.claim(project_id).horizon)
        Ledger.objects.filter(project_id=project_id).update(horizon=day)
    old = {"project_id": project_id, "time__lt": day * DAY}

    for ids in visitors_of(Impression.objects.filter(**old)):
        with transaction.atomic():
            Ledger.claim(project_id)
            impressions.remove(project_id, ids, before=day * DAY)
    for ids in visitors_of(Event.objects.filter(**old)):
        _drop_events(project_id, Event.objects.filter(**old, visitor__in=ids))

    last_day = to_datetime((day - 1) * DAY)  # Cached scripts enrol a little after a finish.
    finished = Experiment.objects.filter(project=project_id, finished_at__lt=last_day)
    ended = list(finished.values_list("pk", flat=True))
    exposures = Exposure.objects.filter(**old, experiment__in=ended)
    for ids in visitors_of(exposures):
        _drop_exposures(exposures.filter(visitor__in=ids))
    _anonymise_conflicts(ended)
    for ids in visitors_of(Alias.objects.filter(**old)):
        _drop_unused_links(project_id, ids, day * DAY)
    return ended


@transaction.atomic
def _drop_exposures(exposures: QuerySet[Exposure]) -> None:
    Outcome.objects.filter(exposure__in=exposures).delete()
    exposures.delete()


@transaction.atomic
def _drop_events(project_id: int, events: QuerySet[Event]) -> None:
    refunded: list[Any] = list(events.exclude(refunds=None).values_list("goal", "refunds"))
    events.delete()
    Backlog.revisit(project_id, buyers(project_id, refunded))


def _anonymise_conflicts(experiment_ids: list[int]) -> None:
    """The report still needs their number."""
    conflicts = Conflict.objects.filter(experiment__in=experiment_ids)
    conflicts.exclude(visitor__startswith="\x01").update(
        visitor=Concat(Value("\x01"), Cast("pk", CharField()))
    )


@transaction.atomic
def _drop_unused_links(project_id: int, ids: set[str], before: int) -> None:
    links = Alias.around(project_id, ids)
    roots = {id_: link.root for id_, link in links.items()}
    used = {link.root for link in links.values() if link.time >= before}
    for model in (Exposure, Event, Impression):
        active = sql.having_rows(model, project_id, {*roots, *roots.values()})
        used.update(roots.get(id_, id_) for id_ in active)
    Alias.objects.filter(project_id=project_id, root__in=set(roots.values()) - used).delete()
