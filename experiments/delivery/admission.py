"""Bounds what may wait for the writer, so that overload is refused and never swallowed."""

from collections import Counter

from experiments.delivery.refusal import Refusal

# A waiting request costs its body, and this much for the rest of it.
OVERHEAD = 4_096
MAX_WAITING = 12 * 2**20
MAX_WAITING_PER_PUBLIC_KEY = MAX_WAITING // 4


class Admission:
    def __init__(self) -> None:
        self._total = 0
        self._by_key: Counter[str] = Counter()

    def enter(self, key: str, secret: bool, size: int) -> None:
        if not secret and self._by_key[key] > MAX_WAITING_PER_PUBLIC_KEY:
            raise Refusal(429, None, "This project has too many requests waiting. Try again.")
        if self._total > MAX_WAITING:
            raise Refusal(503, None, "The server is overloaded. Send the request again.")
        self._total += size + OVERHEAD
        self._by_key[key] += size + OVERHEAD

    def leave(self, key: str, size: int) -> None:
        self._total -= size + OVERHEAD
        self._by_key[key] -= size + OVERHEAD
        if not self._by_key[key]:
            del self._by_key[key]
