"""Runs a batch of requests in one transaction."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from django.db import IntegrityError, InterfaceError, OperationalError, connection, transaction

from experiments.delivery import cache, signals
from experiments.delivery.config import ProjectConfig
from experiments.delivery.http import Call, Route
from experiments.delivery.refusal import Refusal
from experiments.models import Signal

logger = logging.getLogger(__name__)

_T = TypeVar("_T")

RACE_ATTEMPTS = 5
_DEADLOCK = "40P01"
UNAVAILABLE = Refusal(503, None, "The database cannot take this now. Send the request again.")


class Job(NamedTuple):
    route: Route[Any]
    key: str  # A public key, or a secret key's digest.
    origin: str | None  # None if the caller need not be a browser, and is not.
    call: Call[Any]


def commit(jobs: list[Job]) -> list[Any]:
    """Each job's answer, once it is durable."""
    try:
        return despite_races(lambda: _commit(jobs))
    except (OperationalError, InterfaceError) as error:
        logger.warning("The database refused a commit: %s", error)
        connection.close()  # The next batch starts on a new connection.
        return [UNAVAILABLE] * len(jobs)
    except Exception:
        if len(jobs) == 1:
            logger.exception("%s failed", jobs[0].route.path)
            return [Refusal(500, None, "The request failed, and nothing of it was stored.")]
        half = len(jobs) // 2
        return commit(jobs[:half]) + commit(jobs[half:])


def despite_races(write: Callable[[], _T]) -> _T:
    """Run a transaction again if another server enrolled the same visitor first, or deadlocked."""
    for _ in range(RACE_ATTEMPTS - 1):
        try:
            return write()
        except IntegrityError:
            continue
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) != _DEADLOCK:
                raise
    return write()


def _commit(jobs: list[Job]) -> list[Any]:
    configs = cache.current({job.key for job in jobs})
    answers = [_forbidden(job, configs.get(job.key)) for job in jobs]
    groups: dict[tuple[ProjectConfig, Route[Any]], list[int]] = defaultdict(list)
    for index, job in enumerate(jobs):
        if answers[index] is None:
            groups[configs[job.key], job.route].append(index)
    if groups:
        with transaction.atomic():
            # The same order on every server makes deadlocks rare.
            for config, route in sorted(groups, key=lambda group: (group[0].id, group[1].path)):
                indexes = groups[config, route]
                handled = route.handle(config, [jobs[index].call for index in indexes])
                for index, answer in zip(indexes, handled, strict=True):
                    answers[index] = answer
    return answers


def _forbidden(job: Job, config: ProjectConfig | None) -> Any:
    if config is None or job.call.secret == (job.key == config.public_key):
        return Refusal(401, "authorization", "This key is not valid, or has been revoked.")
    if job.call.secret:
        if job.route.writes and not config.secret_keys.get(job.key):
            return Refusal(403, "authorization", "This key is read-only.")
    elif not job.route.public:
        return Refusal(403, "authorization", "This needs a secret key, not the public one.")
    elif job.origin is not None and not config.allows(job.origin):
        signals.note(config, Signal.Kind.ORIGIN, "", job.origin)
        return Refusal(403, "origin", f"“{job.origin}” is not one of the allowed origins.")
    return None
