"""Sends load to a server of our own on loopback, with wrk, and measures its processes."""

import contextlib
import json
import random
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

import psutil

from tests.support.install import Install, Served
from tests.support.services import Postgres

NEW_ID = "@ID"  # In a body: a random 32-character id, different in each request.
DATABASES = ("SQLite", "PostgreSQL")


@dataclass(frozen=True)
class Load:
    answered: int  # With a 2xx.
    refused: int
    failed: int  # With no answer.
    seconds: float
    median_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.answered / self.seconds

    @classmethod
    def of(cls, turns: Sequence["Load"]) -> "Load":
        """The turns' totals, and the medians of their latencies."""
        *counts, medians, p99s = zip(*map(astuple, turns), strict=True)
        return cls(*map(sum, counts), median(medians), median(p99s))


def drive(
    url: str,
    body: object = None,
    headers: Mapping[str, str] | None = None,
    *,
    seconds: int = 10,
    connections: int = 64,
    population: int = 0,
) -> Load:
    """POST `body`, or GET without one. With a `population`, ids are "visitor-0" and up."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=20s"]
    for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
        command += ["-H", f"{name}: {value}"]
    text = "" if body is None else json.dumps(body, separators=(",", ":"))
    command += ["-s", str(Path(__file__).with_suffix(".lua")), url]
    command += ["--", text, str(random.getrandbits(30)), str(population)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    requests, micros, refused, failed, p50, p99 = json.loads(output.splitlines()[-1])
    return Load(requests - refused, refused, failed, micros / 1e6, p50 / 1e3, p99 / 1e3)


def megabytes(server: Served) -> float:
    """Resident memory, summed over the server's processes."""
    parent = psutil.Process(server.process.pid)
    return sum(p.memory_info().rss for p in [parent, *parent.children(recursive=True)]) / 1e6


@contextlib.contextmanager
def fresh_install(database: str) -> Iterator[Install]:
    """An empty install, whose server runs the tasks itself."""
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="liftwise-benchmark-"))
        url = stack.enter_context(Postgres()).new_database() if database == "PostgreSQL" else ""
        yield Install(Path(folder), url)
