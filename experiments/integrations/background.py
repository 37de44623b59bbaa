"""Threads for work that waits on other people's servers, so that none of it holds up the rest.

They decide nothing: what is due, and who has claimed it, is in the database.
"""

import logging
import threading
from collections.abc import Callable, Iterable

from django.db import connections

MAX_THREADS = 16  # For each kind of job. A thread holds a database connection.

Job = Callable[[int], None]

logger = logging.getLogger(__name__)
_lock = threading.Lock()
_threads: dict[tuple[Job, int], threading.Thread] = {}
_draining = threading.Event()


def spread(job: Job, ids: Iterable[int]) -> None:
    """Start `job(id)` for each id that this process is not yet working on, and return at once."""
    for id_ in list(ids):
        with _lock:
            busy = sum(running is job for running, _ in _threads)
            if (job, id_) not in _threads and busy < MAX_THREADS and not ending():
                thread = threading.Thread(target=_run, args=(job, id_), daemon=False)
                thread.start()
                _threads[job, id_] = thread


def ending() -> bool:
    """Whether the process wants to exit, so that a job should stop at its next safe point."""
    return _draining.is_set() or not threading.main_thread().is_alive()


def wait() -> None:
    with _lock:
        threads = list(_threads.values())
    for thread in threads:
        thread.join()


def drain() -> None:
    """Before a shutdown: have each job store what it has done, and wait for it."""
    _draining.set()
    wait()
    _draining.clear()


def _run(job: Job, id_: int) -> None:
    try:
        job(id_)
    except Exception:
        logger.exception("%s(%d) failed", job.__name__, id_)
    finally:
        connections.close_all()
        with _lock:
            del _threads[job, id_]
