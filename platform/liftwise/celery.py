"""The Celery app, for an install with `REDIS_URL`."""

import django
from celery import Celery, signals
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

django.setup()

from experiments.integrations import background  # noqa: E402
from experiments.tasks import SCHEDULE  # noqa: E402

if not (settings.REDIS_URL and settings.DATABASE_URL):
    raise ImproperlyConfigured(
        "Celery needs DATABASE_URL and REDIS_URL. Without them, `liftwise serve` runs the tasks."
    )

app = Celery("liftwise", broker=settings.REDIS_URL)
signals.worker_process_shutdown.connect(lambda **_: background.drain(), weak=False)
app.conf.update(
    # A message only says "look for work": the work itself is in the database. So a lost or
    # repeated message does no harm, and one that has waited long may be dropped.
    beat_schedule={
        work.__name__: {
            "task": work.__name__,
            "schedule": seconds,
            "options": {"expires": max(seconds, 5)},
        }
        for work, seconds in SCHEDULE.items()
    },
    beat_scheduler="celery.beat:Scheduler",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
