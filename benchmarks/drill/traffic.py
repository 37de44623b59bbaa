"""Visitors who retry until they are answered, and the ledger of those answers."""

import random
import threading
import time
import uuid
from collections import Counter
from typing import Any

import httpx

from tests.support.processes import wait_until

EXPERIMENT, GOAL = "drill", "order"
RATES = {"a": 0.2, "b": 0.3}
PATIENCE_SECONDS = 180


class DrillFailure(Exception):
    pass


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise DrillFailure(otherwise)


class Traffic:
    def __init__(self, urls: list[str], key: str) -> None:
        self.urls = urls
        self.client = httpx.Client(
            headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False
        )
        self.exposures: dict[str, str] = {}  # Visitor: variant.
        self.events: dict[str, str] = {}  # Id: visitor.
        self.statuses: Counter[int] = Counter()  # 0 is no answer.
        self.faults: list[str] = []
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def post(self, path: str, body: object = None, url: str | None = None) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                answer = self.client.post(
                    f"{url or random.choice(self.urls)}/api/v1{path}", json=body
                )
            except httpx.TransportError:
                self.statuses[0] += 1
            else:
                self.statuses[answer.status_code] += 1
                if answer.is_success:
                    return answer.json()
                clear = answer.status_code in (429, 503) and "retry-after" in answer.headers
                require(clear, f"{path} answered {answer.status_code}: {answer.text[:200]}")
            time.sleep(0.1)
        raise DrillFailure(f"{path} was not answered in {PATIENCE_SECONDS} s.")

    def decide(self, visitor: str, url: str | None = None) -> str:
        variant: str = self.post("/decide", {"experiment": EXPERIMENT, "visitor": visitor}, url)[
            "variant"
        ]
        require(
            self.exposures.setdefault(visitor, variant) == variant, f"{visitor} changed variant."
        )
        return variant

    def flow(self, visitors: int = 50) -> None:
        """Wait until that many more visitors have been answered."""
        target = len(self.exposures) + visitors
        wait_until(
            lambda: self.faults or len(self.exposures) >= target, PATIENCE_SECONDS, "traffic"
        )

    def start(self, threads: int = 8, pause: float = 0.0) -> None:
        self._stopping.clear()
        self._threads = [
            threading.Thread(target=self._visit, args=(pause,), daemon=True) for _ in range(threads)
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Every request under way is retried until answered, so the ledger is then complete."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        require(not self.faults, " ".join(self.faults[:3]))

    def _visit(self, pause: float) -> None:
        try:
            while not self._stopping.wait(pause):
                visitor = uuid.uuid4().hex
                if random.random() < RATES[self.decide(visitor)]:
                    event = {"visitor": visitor, "goal": GOAL, "id": uuid.uuid4().hex}
                    self.post("/events", {"events": [event]})
                    self.events[event["id"]] = visitor
        except DrillFailure as failure:
            self.faults.append(str(failure))
