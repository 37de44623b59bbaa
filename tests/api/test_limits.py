"""Input past a limit is refused quickly, and in little memory."""

import contextlib
import json
import time
import tracemalloc

import pytest

from experiments.delivery import collector, routes
from experiments.delivery.http import Request
from experiments.delivery.refusal import Refusal

MAX_SECONDS, MAX_MEGABYTES = 30, 150  # Tracing slows the code down many times.
RULE = {"attribute": "device", "operator": "is", "values": ["mobile"]}


@contextlib.contextmanager
def within_bounds():
    began = time.process_time()
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MAX_MEGABYTES * 10**6
    finally:
        tracemalloc.stop()
    assert time.process_time() - began < MAX_SECONDS


def listed(name, value, times):
    return b'{"%s":[%s]}' % (name, b",".join([value] * times))


def mix_of(parts):
    return json.dumps({"key": "m", "kind": "mix", "parts": {f"g{n}": 1 for n in range(parts)}})


def experiment_with(**fields):
    variants = [{"key": "a"}, {"key": "b"}]
    return json.dumps({"key": "k", "name": "N", "goal": "g", "variants": variants, **fields})


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("experiments/hero/assign", lambda: listed(b"visitors", b'"ab"', 100_001), 400),
        ("experiments/hero/assign", lambda: listed(b"visitors", b"{}", 7_000_000), 413),
        ("experiments/hero/assign", lambda: listed(b"visitors", b"[[[[[]]]]]", 900_000), 413),
        ("experiments/hero/assign", lambda: b" " * 24_000_001, 413),
        ("experiments", lambda: listed(b"variants", b"{}", 300_000), 400),
        ("experiments", lambda: b"[" * 3_000_000, 400),
        ("experiments", lambda: b" " * 4_000_001, 413),
        ("calculator", lambda: listed(b"variants", b"{}", 300_000), 400),
        ("campaigns", lambda: listed(b"variants", b"{}", 300_000), 400),
        ("webhooks", lambda: listed(b"events", b"{}", 300_000), 400),
        ("goals", lambda: mix_of(200_000), 400),
        ("experiments", lambda: experiment_with(targeting=[RULE] * 50_000), 400),
        ("experiments", lambda: experiment_with(attributes=list(map(str, range(300_000)))), 400),
        ("suppressions", lambda: b"email\n" + b"x" * 20_000_000, 400),
        ("suppressions", lambda: b"email" + b",x" * 400_000, 400),
    ],
)
def test_a_body_past_a_limit_is_refused_within_bounds(api, path, body, status):
    api.create(start=True)
    sent = body()
    with within_bounds():
        assert api.post(path, sent).status_code == status


@pytest.mark.parametrize("route", [*routes.ROUTES, collector.ROUTE], ids=lambda route: route.path)
@pytest.mark.parametrize("unit", [b"{}", b"[[[[[[[[[]]]]]]]]]", b"["])
def test_the_largest_body_of_a_lean_route_is_refused_within_bounds(route, unit):
    name = b"rows" if route is collector.ROUTE else route.path.rpartition("/")[2].encode()
    request = Request({}, {}, listed(name, unit, route.max_body // (len(unit) + 1)))
    with within_bounds(), pytest.raises(Refusal):
        route.parse(request)
