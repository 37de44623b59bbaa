"""A server with the fault that the drill exists to catch: it answers first and commits later."""

import time
from typing import Any

from django.db import connection, transaction

from liftwise.asgi import application as _real

from experiments.delivery.batcher import Batcher  # isort: skip
from experiments.delivery.commit import Job, commit  # isort: skip

_open: list[tuple[transaction.Atomic, float]] = []


def _commit_late(jobs: list[Job]) -> list[Any]:
    if _open and time.monotonic() > _open[0][1]:
        _open.pop()[0].__exit__(None, None, None)
    if not connection.in_atomic_block:
        _open.append((transaction.atomic(), time.monotonic() + 0.5))
        _open[0][0].__enter__()
    return commit(jobs)


application: Any = _real
application._writer = Batcher("writer", _commit_late)
