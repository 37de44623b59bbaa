"""Reports, dashboard and admin pages, and other single calls, on both sizes in turn."""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from statistics import median

import httpx

from benchmarks.scale.installs import Built, Installs
from benchmarks.scale.output import met, seconds, show
from benchmarks.scale.sizes import Size

TARGET = 1.5
TURNS = 11


@dataclass
class Caller:
    api: httpx.Client
    pages: dict[str, tuple[str, int]]  # The path, and its number of queries.
    buyers: list[str]

    def get(self, name: str) -> float:
        return seconds(self.api.get, self.api.base_url.join(self.pages[name][0]))

    def recompute(self, key: str) -> float:
        self.api.post("/events", json={"events": [{"visitor": "nobody", "goal": "signup"}]})
        return seconds(self.api.post, f"/experiments/{key}/refresh")

    def decide(self) -> float:
        asked = {"experiment": "year", "visitor": uuid.uuid4().hex}
        return seconds(self.api.post, "/decide", json=asked)

    def assign(self, count: int) -> float:
        visitors = [uuid.uuid4().hex for _ in range(count)]
        return seconds(self.api.post, "/experiments/members/assign", json={"visitors": visitors})

    def privacy(self, action: str) -> float:
        return seconds(self.api.post, f"/visitors/{action}", json={"visitor": self.buyers.pop()})


Call = Callable[[Caller], float]
CALLS: dict[str, Call] = {
    "Recomputing the report: a year's bandit": lambda caller: caller.recompute("year"),
    "Recomputing the report: a year's fixed split": lambda caller: caller.recompute("page"),
    "Recomputing the report: 100 variants": lambda caller: caller.recompute("wide"),
    "Exporting one visitor": lambda caller: caller.privacy("export"),
    "Erasing one visitor": lambda caller: caller.privacy("erase"),
    "One lone `decide`": Caller.decide,
    "`assign`, 5,000 new visitors": lambda caller: caller.assign(5_000),
}


def measure(installs: Installs, small: Size, large: Size) -> None:
    with ExitStack() as stack:
        callers = [_caller(stack, installs.to_write_on(size)) for size in (small, large)]
        columns = ["Small, ms", "Large, ms", "Ratio"]
        header = ["Page", *columns, "Queries, small", "Queries, large", "Met"]
        show(f"Pages (target: {TARGET} times, and no more queries)", header, _pages(callers))
        rows = (
            (name, *_cells(*_in_turn(callers, {name: call})[name])) for name, call in CALLS.items()
        )
        show("Single calls", ["Call", *columns], rows)


def _caller(stack: ExitStack, built: Built) -> Caller:
    found = json.loads(built.inside("crawl", built.keys["secret_key"]))
    api = stack.enter_context(built.api(stack.enter_context(built.serve())))
    api.cookies["liftwise_session"] = found["session"]
    buyers = built.query(
        f"SELECT visitor FROM experiments_event WHERE project_id = {built.keys['project_id']}"
        f" AND goal = 'purchase' LIMIT {2 * (TURNS + 1)}"
    )
    return Caller(api, found["pages"], [visitor for (visitor,) in buyers])


def _pages(callers: list[Caller]) -> Iterator[tuple[object, ...]]:
    calls = {name: partial(Caller.get, name=name) for name in callers[0].pages}
    for name, (small, large) in _in_turn(callers, calls).items():
        few, many = (caller.pages[name][1] for caller in callers)
        holds = large <= TARGET * small and many <= few
        yield f"`{name}`", *_cells(small, large), few, many, met(holds)


def _in_turn(callers: list[Caller], calls: dict[str, Call]) -> dict[str, list[float]]:
    """Each caller's median for each call, after one turn to warm up.

    A turn makes every call, so that one slow second cannot take all the turns of one.
    """
    turns = [
        {name: [call(caller) for caller in callers] for name, call in calls.items()}
        for _ in range(TURNS + 1)
    ]
    return {
        name: [median(times) for times in zip(*(turn[name] for turn in turns[1:]), strict=True)]
        for name in calls
    }


def _cells(small: float, large: float) -> tuple[str, ...]:
    return f"{small * 1e3:,.1f}", f"{large * 1e3:,.1f}", f"{large / small:.2f}"
