"""The visitor's path against a plain DRF view: `python -m benchmarks.delivery`.

One worker each, on the same database with synced commits. Liftwise authenticates, applies its
limits, and runs its tasks in the same process, so counting is on.
"""

import statistics
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import click
import httpx

from benchmarks import baseline
from benchmarks.load import DATABASES, NEW_ID, Load, drive, fresh_install, megabytes
from tests.support.browser import USER_AGENT
from tests.support.install import Served, api_client
from tests.support.processes import wait_until

DECIDE = {"experiment": "server", "visitor": NEW_ID}
TURN_SECONDS = 3
Rows = Iterator[tuple[str, str]]


class Target(NamedTuple):
    url: str
    body: object
    headers: dict[str, str] | None = None


def against_baseline(database: str, turns: int) -> Rows:
    with fresh_install(database) as install:
        keys = install.bootstrap()
        with baseline.serve(install) as other, install.serve() as server:
            api = api_client(server.url, keys["secret_key"])
            for assigner in ("server", "browser"):
                _start(api, assigner, assigner)
            time.sleep(3)
            idle = megabytes(server)
            plain = Target(other.url + baseline.PATH, DECIDE)
            decide = Target(f"{server.url}/api/v1/decide", DECIDE, _key(api))
            collect = _collector(server, api, keys["public_key"])

            theirs, decided, collected = _in_turns([plain, decide, collect], turns, TURN_SECONDS)
            if _refresh(api, "browser") < collected.answered:
                raise click.ClickException("The collector did not store what it answered.")
            yield "Baseline", f"{_shown(theirs)}, {megabytes(other):.0f} MB"
            for name, ours in {"`decide`, new visitors": decided, "Collector": collected}.items():
                yield name, f"**{ours.rate / theirs.rate:.1f}×**: {_shown(ours)}"

            theirs, ours = _in_turns([plain, decide], 3, seconds=1, connections=1)
            ratio = ours.median_ms / theirs.median_ms
            yield "One lone `decide`", f"{ratio:.2f} of its time: {ours.median_ms:.2f} ms"

            with ThreadPoolExecutor() as pool:
                pool.submit(drive, *decide, seconds=20)
                time.sleep(3)
                delay = max(_seconds(lambda: _convert_and_wait(api)) for _ in range(3))
            counted = _seconds(lambda: _refresh(api, "server"))
            yield "A conversion reaches the report, at full load", f"{delay:.1f} s, the worst of 3"
            yield "All is counted, after 20 s of full load", f"in {counted:.1f} s"
            yield "Memory of all processes", f"{idle:.0f} MB idle, {megabytes(server):.0f} MB after"


def as_visitors_grow(database: str) -> Rows:
    with fresh_install(database) as install, install.serve() as server:
        api = api_client(server.url, install.bootstrap()["secret_key"])
        _start(api, "server", "server")
        small, large = (_at_size(api, *span) for span in ((0, 1_000), (1_000, 1_000_000)))
    for name, before in small.items():
        after = large[name]
        yield (
            f"{name}, 1,000,000 visitors over 1,000",
            f"{after / before:.2f}: {after * 1e3:.1f} ms",
        )


def _at_size(api: httpx.Client, begin: int, end: int) -> dict[str, float]:
    """Enrol up to `end` visitors, of whom one in twenty converts, and time each call."""
    for first in range(begin, end, 20_000):
        ids = [uuid.uuid4().hex for _ in range(first, min(first + 20_000, end))]
        api.post("/experiments/server/assign", json={"visitors": ids}).raise_for_status()
        _convert(api, ids[::20])
    _refresh(api, "server")

    def recompute() -> None:
        _convert(api, ids[1:2])
        _refresh(api, "server")

    calls: dict[str, Callable[[], object]] = {
        "`events`, 100 rows": lambda: _convert(api, ids[:100]),
        "Reading the report": lambda: api.get("/experiments/server/report").raise_for_status(),
        "An event and `refresh`": recompute,
    }
    return {
        name: statistics.median(_seconds(call) for _ in range(30)) for name, call in calls.items()
    }


def _in_turns(targets: list[Target], turns: int, seconds: int, connections: int = 64) -> list[Load]:
    """Each target's load. They take turns, since a shared machine's speed drifts."""
    loads: list[list[Load]] = [[] for _ in targets]
    for _ in range(1 + turns):  # The first one warms up.
        for target, own in zip(targets, loads, strict=True):
            own.append(load := drive(*target, seconds=seconds, connections=connections))
            if load.refused or load.failed:
                raise click.ClickException(f"Not every request to {target.url} succeeded: {load}")
            time.sleep(1.2)  # Counting ends before the next turn.
    return [Load.of(own[1:]) for own in loads]


def _shown(load: Load) -> str:
    return f"{load.rate:,.0f}/s, p99 {load.p99_ms:.0f} ms"


def _collector(server: Served, api: httpx.Client, public_key: str) -> Target:
    allocation = api.get("/experiments/browser/allocations").json()["results"][0]["id"]
    row = {"type": "exposure", "visitor": NEW_ID, "experiment": "browser", "variant": "b", "age": 2}
    seen = {"device": "mobile", "returning": False, "referrer": "https://www.google.com/"}
    body = {"rows": [row | {"allocation": allocation, "attributes": seen}]}
    headers = {"User-Agent": USER_AGENT, "Origin": "https://shop.example"}
    return Target(f"{server.url}/c/{public_key}", body, headers)


def _start(api: httpx.Client, key: str, assigner: str) -> None:
    variants = [{"key": "a"}, {"key": "b"}]
    body = {"key": key, "name": key, "mode": "fixed", "goal": "signup", "variants": variants}
    api.post("/experiments", json=body | {"assigned_by": assigner}).raise_for_status()
    api.post(f"/experiments/{key}/start").raise_for_status()


def _convert(api: httpx.Client, ids: list[str]) -> None:
    events = [{"visitor": id_, "goal": "signup"} for id_ in ids]
    api.post("/events", json={"events": events}).raise_for_status()


def _convert_and_wait(api: httpx.Client) -> None:
    def conversions() -> int:
        time.sleep(0.2)
        report = api.get("/experiments/server/report").json()
        return sum(variant["conversions"] for variant in report["variants"])

    before, visitor = conversions(), uuid.uuid4().hex
    api.post("/decide", json=DECIDE | {"visitor": visitor}).raise_for_status()
    _convert(api, [visitor])
    wait_until(lambda: conversions() > before)


def _refresh(api: httpx.Client, key: str) -> int:
    return int(api.post(f"/experiments/{key}/refresh", timeout=600).json()["visitors"])


def _key(api: httpx.Client) -> dict[str, str]:
    return {"Authorization": api.headers["Authorization"]}


def _seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


@click.command()
@click.option("--database", type=click.Choice(DATABASES), help="Only this one.")
@click.option("--turns", default=5, show_default=True, help="Of each load.")
@click.option("--quick", is_flag=True, help="Leave out the million visitors.")
def main(database: str | None, turns: int, quick: bool) -> None:
    names = [database] if database else DATABASES
    columns = [
        dict([*against_baseline(name, turns), *([] if quick else as_visitors_grow(name))])
        for name in names
    ]
    click.echo(f"| Measure | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for measure in columns[0]:
        click.echo(f"| {measure} | {' | '.join(column[measure] for column in columns)} |")


if __name__ == "__main__":
    main()
