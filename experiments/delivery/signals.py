"""Keeping browsers' word on the install, without a write for every page view."""

import time

from django.utils import timezone

from experiments.delivery.config import ProjectConfig
from experiments.models import Signal

QUIET_SECONDS = 5
QUIET_SECONDS_IN_PREVIEWS = 0.25
MAX_DETAIL = 1_000


def note(config: ProjectConfig, kind: str, subject: str, detail: str) -> None:
    """Only subjects that exist are kept, so the table stays as small as the project."""
    key, _, variant = subject.partition("/")
    experiment = config.experiments.get(key)
    if subject and not (experiment and experiment.variant(variant)):
        return
    name, now = ("signal", kind, subject), time.monotonic()
    if now < config.memo.get(name, 0):
        return
    config.memo[name] = now + (QUIET_SECONDS_IN_PREVIEWS if kind == "selector" else QUIET_SECONDS)
    signal = Signal(
        project_id=config.id,
        kind=kind,
        subject=subject,
        detail=detail[:MAX_DETAIL],
        seen_at=timezone.now(),
    )
    Signal.objects.bulk_create(
        [signal],
        update_conflicts=True,
        unique_fields=["project", "kind", "subject"],
        update_fields=["detail", "seen_at"],
    )
