"""Periodic work. Each task is safe to run twice at once, and returns within seconds."""

from collections.abc import Callable

from celery import shared_task

from experiments import lifecycle, usage
from experiments.analysis import counting
from experiments.analysis.refresh import refresh_outdated
from experiments.models import Lease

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


@every(5)
def run_schedule() -> None:
    lifecycle.run_schedule()


@every(30)
def enforce_plans() -> None:
    usage.enforce_plans()
