"""Runs the tasks inside the server, in the one process that holds the lease."""

import logging
import secrets
import threading
from collections.abc import Callable

from django.db import connection

from experiments.integrations import background
from experiments.models import Lease
from experiments.tasks import SCHEDULE

logger = logging.getLogger(__name__)

LEASE = "timer"
LEASE_SECONDS = 6


class Timer:
    def __init__(self) -> None:
        self._holder = secrets.token_hex(8)
        self._leading = threading.Event()
        self._stopping = threading.Event()

    def start(self) -> None:
        # A thread each, so that a slow mail server cannot delay the counting.
        for work, seconds in {self._renew: LEASE_SECONDS / 3, **SCHEDULE}.items():
            threading.Thread(
                target=self._repeat, args=(work, seconds), name=work.__name__, daemon=True
            ).start()

    def stop(self) -> None:
        self._stopping.set()
        background.drain()
        self._run(lambda: Lease.release(LEASE, self._holder))

    def _renew(self) -> None:
        if Lease.take(LEASE, self._holder, LEASE_SECONDS):
            self._leading.set()
        else:
            self._leading.clear()

    def _repeat(self, work: Callable[[], None], seconds: float) -> None:
        while (work == self._renew or self._leading.wait()) and not self._stopping.is_set():
            self._run(work)
            self._stopping.wait(seconds)

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception:
            logger.exception("The task %s failed, and will run again", work.__name__)
            connection.close()
