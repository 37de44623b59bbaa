"""The visitor's path under load, with counting on, on both sizes."""

import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from benchmarks.load import NEW_ID, Load, drive
from benchmarks.scale.installs import Built, Installs
from benchmarks.scale.output import met, seconds, show
from benchmarks.scale.sizes import Size
from tests.support.browser import USER_AGENT
from tests.support.install import Served
from tests.support.processes import wait_until

TARGET = 0.7
TURNS, SECONDS = 3, 2
FRESH_SECONDS = 10
ATTRIBUTES = {"plan": "pro", "country": "de"} | {f"name-{n}": f"value-{n}" for n in range(98)}


class Case(NamedTuple):
    path: str
    body: object = None
    returning: bool = False


def _decide(experiment: str = "year", visitor: str = NEW_ID, **more: object) -> Case:
    return Case("/api/v1/decide", {"experiment": experiment, "visitor": visitor, **more})


def _event(visitor: str, **more: object) -> Case:
    event = {"visitor": visitor, "goal": "signup", **more}
    return Case("/api/v1/events", {"events": [event]})


def cases(built: Built) -> dict[str, Case]:
    key = built.keys["public_key"]
    [(allocation,)] = built.query(
        "SELECT a.id FROM experiments_allocation a"
        " JOIN experiments_experiment e ON e.id = a.experiment_id WHERE e.key = 'page'"
    )
    shown = {"experiment": "page", "visitor": NEW_ID, "variant": "v1", "allocation": allocation}
    context = {"context": {"targetingKey": NEW_ID}}
    return {
        "`decide`": _decide(),
        "`decide`, returning visitors": _decide("members")._replace(returning=True),
        "`decide`, ids of 200 characters": _decide(visitor=NEW_ID * 6 + "-" * 8),
        "`decide`, 100 attributes": _decide("members", attributes=ATTRIBUTES),
        "`decide`, 100 variants": _decide("wide"),
        "Snippet": Case(f"/s/{key}.js"),
        "Collector": Case(f"/c/{key}", {"rows": [{"type": "exposure", **shown}]}),
        "`identify`": Case("/api/v1/identify", {"visitor": NEW_ID, "user": f"user-{NEW_ID}"}),
        "`events`, by enrolled visitors": _event(NEW_ID)._replace(returning=True),
        "`rank`, 10 of 200": Case(
            "/api/v1/experiments/shelf/rank", {"visitor": NEW_ID, "count": 10}
        ),
        "OFREP, one flag": Case("/ofrep/v1/evaluate/flags/year", context),
        "OFREP, all flags": Case("/ofrep/v1/evaluate/flags", context),
        "`events`, all by one visitor": _event("visitor-1", id=NEW_ID),
    }


def measure(installs: Installs, small: Size, large: Size) -> None:
    sides = ["Small, /s", "Large, /s", "Ratio", "Met", "p99 small, ms", "p99 large, ms"]
    header = ["Interface", *sides, "Counted after, small, s", "Counted after, large, s"]
    show(f"Under load (target: {TARGET} of the rate)", header, _rates(installs, small, large))
    rows = (_freshness(installs.to_write_on(size)) for size in (small, large))
    header = ["Visitors", "`decide`, /s", "Slowest conversion, s", "Met"]
    show(f"From a conversion to the report, under load (target: {FRESH_SECONDS} s)", header, rows)


def _rates(installs: Installs, small: Size, large: Size) -> Iterator[tuple[object, ...]]:
    for name in cases(installs.get(small)):
        with ExitStack() as stack:
            sides = [_served(stack, installs.to_write_on(size)) for size in (small, large)]
            turns = [[_turn(*side, name) for side in sides] for _ in range(TURNS)]
        (few, lag), (many, large_lag) = (
            (Load.of([load for load, _ in own]), max(lag for _, lag in own))
            for own in zip(*turns, strict=True)
        )
        ratio = many.rate / few.rate
        rates = f"{few.rate:,.0f}", f"{many.rate:,.0f}", f"{ratio:.2f}", met(ratio >= TARGET)
        yield name, *rates, *(f"{n:.1f}" for n in (few.p99_ms, many.p99_ms, lag, large_lag))


def _served(stack: ExitStack, built: Built) -> tuple[Built, Served]:
    server = stack.enter_context(built.serve())
    with built.api(server) as api:
        api.get("/goals")  # Loads the rest of Django before the clock starts.
    return built, server


def _turn(built: Built, server: Served, name: str) -> tuple[Load, float]:
    """The load, and how long after it the backlog was empty."""
    load = _drive(built, server, cases(built)[name], SECONDS)
    backlog = "SELECT id FROM experiments_backlog LIMIT 1"
    return load, seconds(wait_until, lambda: not built.query(backlog), 600, "counting")


def _drive(built: Built, server: Served, case: Case, duration: int) -> Load:
    headers = {"Authorization": f"Bearer {built.keys['secret_key']}"}
    if case.path.startswith(("/s/", "/c/")):
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
    population = built.size.members if case.returning else 0
    load = drive(
        server.url + case.path, case.body, headers, seconds=duration, population=population
    )
    if load.refused or load.failed:
        raise SystemExit(f"Some requests to {case.path} were not served: {load}")
    return load


def _freshness(built: Built) -> tuple[object, ...]:
    with built.serve() as server, built.api(server) as api, ThreadPoolExecutor() as pool:

        def conversions() -> int:
            variants = api.get("/experiments/year/report").json()["variants"]
            return sum(variant["conversions"] for variant in variants)

        def convert() -> float:
            before, visitor = conversions(), uuid.uuid4().hex
            api.post("/decide", json={"experiment": "year", "visitor": visitor})
            api.post("/events", json={"events": [{"visitor": visitor, "goal": "signup"}]})
            start = time.perf_counter()
            while conversions() <= before:
                time.sleep(0.5)
            return time.perf_counter() - start

        api.post("/experiments/year/refresh")
        load, lags = pool.submit(_drive, built, server, _decide(), 2 * FRESH_SECONDS), []
        while not load.done():
            lags.append(convert())
    rate, slowest = f"{load.result().rate:,.0f}", max(lags)
    return f"{built.size.visitors:,}", rate, f"{slowest:.1f}", met(slowest <= FRESH_SECONDS)
