"""Deletes raw rows that have passed a project's retention time. Reports stay as they are."""

from django.db import transaction
from django.utils import timezone

from accounts.models import AuditEntry, Project
from experiments.analysis import counting
from experiments.integrations import background
from experiments.lifecycle.rules import check_fields
from experiments.models import Experiment, Retention
from experiments.models.campaign import Campaign, Recipient
from experiments.models.fields import DAY, now_micros


@transaction.atomic
def set_retention(project: Project, days: int | None, *, by: str) -> None:
    if days is None:
        Retention.objects.filter(project=project).delete()
    else:
        retention = Retention(project=project, days=days)
        check_fields(retention)
        retention.save()
    AuditEntry.record(
        project, by, f"set raw rows to be kept for {f'{days} days' if days else 'good'}"
    )


def enforce_retention() -> None:
    due = Retention.objects.filter(swept_on__lt=now_micros() // DAY)
    background.spread(expire, due.values_list("pk", flat=True))


def expire(project_id: int) -> None:
    today = now_micros() // DAY
    for retention in Retention.objects.filter(pk=project_id):
        # A visitor whose conversion window is still open needs their events.
        started = Experiment.objects.filter(project=project_id).exclude(status="draft")
        window = max((each.window_days for each in started if _may_convert(each)), default=0)
        ended = counting.seal(project_id, today - max(retention.days, window + 1))
        # The keyed hash stays, so that unsubscribe links in old mail still work.
        recipients = Recipient.objects.filter(campaign__in=ended).exclude(address="")
        # A campaign goes on sending after a rollout.
        recipients = recipients.exclude(campaign__status=Campaign.Status.SENDING)
        recipients.update(address="", fields={}, detail="")
        Retention.objects.filter(pk=project_id, days=retention.days).update(swept_on=today)


def _may_convert(experiment: Experiment) -> bool:
    finished = experiment.finished_at
    return finished is None or (timezone.now() - finished).days <= experiment.window_days
