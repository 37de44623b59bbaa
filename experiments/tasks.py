"""Periodic work. Each task is safe to run twice at once, and returns within seconds."""

from collections.abc import Callable

from celery import shared_task

from experiments import lifecycle, usage
from experiments.analysis import counting
from experiments.analysis.refresh import refresh_outdated
from experiments.integrations.email import sending as campaigns
from experiments.integrations.email import tracking
from experiments.integrations.notices import dispatch
from experiments.integrations.webhooks import sending as webhooks
from experiments.models import Lease
from experiments.privacy import projects, retention

Work = Callable[[], None]

# Seconds between runs. Celery's beat and the server's own timer both read this.
SCHEDULE: dict[Work, float] = {}


def every(seconds: float) -> Callable[[Work], Work]:
    def register(work: Work) -> Work:
        SCHEDULE[work] = seconds
        shared_task(work, name=work.__name__)
        return work

    return register


@every(1)
def update_reports() -> None:
    counting.fold_for(seconds=3)
    refresh_outdated()
    Lease.beat()


every(1)(dispatch.send_notices)
every(1)(campaigns.send_campaigns)
every(1)(tracking.settle_clicks)
every(5)(lifecycle.run_schedule)
every(30)(usage.enforce_plans)
every(30)(projects.sweep_deleted)
every(600)(retention.enforce_retention)
every(600)(webhooks.prune_deliveries)
