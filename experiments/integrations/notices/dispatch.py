"""Turns each notice into its deliveries and alerts, exactly once."""

from django.db import transaction
from django.urls import reverse

from experiments.integrations.notices import alerts
from experiments.integrations.webhooks import payloads, sending
from experiments.models import Notice

BATCH = 200
HEADLINES: dict[str, str] = {
    Notice.Kind.VERDICT: "A verdict is in",
    Notice.Kind.GRADUATED: "The bandit has settled",
    Notice.Kind.HEALTH_ALERT: "Needs attention",
}


def send_notices() -> None:
    """Periodic: queue what is new, and start on all that is due."""
    dispatch()
    sending.send_webhooks()
    alerts.send_alerts()


def dispatch() -> None:
    new = Notice.objects.filter(dispatched=False)
    for notice in new.select_related("experiment__project").order_by("id")[:BATCH]:
        with transaction.atomic():
            if new.filter(pk=notice.pk).update(dispatched=True):
                _queue(notice)


def _queue(notice: Notice) -> None:
    experiment, event = notice.experiment, payloads.event_of(notice)
    for webhook in experiment.project.webhooks.filter(enabled=True):
        if event in webhook.events:
            webhook.deliveries.create(event=event, body=payloads.for_notice(webhook, notice))
    if headline := HEADLINES.get(notice.kind):
        page = reverse("experiment", args=[experiment.project_id, experiment.key])
        alerts.queue(experiment.project, f"{headline}: {experiment}", notice.message, page)
