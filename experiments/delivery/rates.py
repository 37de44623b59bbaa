"""Rate limits for each key and project.

A request is judged from memory alone. Where there is Redis, a thread swaps totals with the other
processes a few times a second, so no request waits for Redis or fails with it.
"""

import logging
import threading
import time
from collections import Counter

from django.conf import settings

from experiments.delivery import cache
from experiments.delivery.refusal import Refusal

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 5
SHARE_SECONDS = 0.25


class _Window:
    def __init__(self, number: int) -> None:
        self.number = number
        self.here: Counter[str] = Counter()
        self.shared: Counter[str] = Counter()  # How much of that Redis has been told.
        self.elsewhere: Counter[str] = Counter()


class Rates:
    def __init__(self) -> None:
        self._window = _Window(0)
        self._public: int = settings.PUBLIC_KEY_RATE
        self._secret: int = settings.SECRET_KEY_RATE
        self._project: int = settings.PROJECT_RATE

    def count(self, key: str, secret: bool, size: int) -> None:
        """Count a request or refuse it. With the public key, each started kB counts as one.

        The public key has its own allowance, so a flood on it never shuts out a project's servers.
        """
        if (config := cache.last_known(key)) is None:
            return
        now = time.time()
        if self._window.number != (number := int(now // WINDOW_SECONDS)):
            self._window = _Window(number)
        if secret:
            self._spend(key, 1, self._secret, "key", now)
            self._spend(config.public_key + ":secret", 1, self._project, "project", now)
        else:
            self._spend(key, 1 + size // 1_000, self._public, "public key", now)

    def _spend(self, name: str, cost: int, rate: int, what: str, now: float) -> None:
        window = self._window
        spent = window.here.get(name, 0)
        if spent + window.elsewhere.get(name, 0) >= rate * WINDOW_SECONDS:
            refusal = Refusal(429, None, f"This {what} is limited to {rate:,} requests a second.")
            refusal.retry_after = int(WINDOW_SECONDS - now % WINDOW_SECONDS) + 1
            raise refusal
        window.here[name] = spent + cost

    def share_through(self, redis_url: str) -> None:
        threading.Thread(target=self._share, args=(redis_url,), daemon=True).start()

    def _share(self, redis_url: str) -> None:
        import redis

        client = redis.Redis.from_url(redis_url, socket_timeout=1, socket_connect_timeout=1)
        while True:
            time.sleep(SHARE_SECONDS)
            window, pipeline = self._window, client.pipeline(transaction=False)
            here = dict(window.here) if window.number == time.time() // WINDOW_SECONDS else {}
            for name, spent in here.items():
                slot = f"liftwise:rate:{window.number}:{name}"
                pipeline.incrby(slot, spent - window.shared[name])
                pipeline.expire(slot, 2 * WINDOW_SECONDS)
            try:
                totals = pipeline.execute()[::2]
            except redis.RedisError as error:
                logger.warning("Rate limits hold per process until Redis is back: %s", error)
                time.sleep(WINDOW_SECONDS)
                continue
            for (name, spent), total in zip(here.items(), totals, strict=True):
                window.shared[name], window.elsewhere[name] = spent, max(total - spent, 0)


RATES = Rates()
