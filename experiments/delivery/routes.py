"""The API's part of the visitor's path: decide, identify, events and exposures."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import msgspec

from experiments.delivery import enrolment, events, exposures, links, store
from experiments.delivery.config import ProjectConfig
from experiments.delivery.http import Call, Route
from experiments.delivery.parsing import (
    Amount,
    Attributes,
    Id,
    Key,
    Moment,
    Serial,
    micros_of,
    parse,
)
from experiments.delivery.refusal import Refusal

MAX_ROWS = 1_000
MAX_BATCH_BYTES = 2 * 2**20

_In = TypeVar("_In")
_Out = TypeVar("_Out")


class Body(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Decide(Body):
    experiment: Key
    visitor: Id
    attributes: Attributes | None = None
    expose: bool = True


class Identify(Body):
    visitor: Id
    user: Id


class NewEvent(Body):
    visitor: Id
    goal: Key
    id: Id | None = None
    value: Amount | None = None
    time: Moment | None = None
    refunds: Id | None = None
    item: Id | None = None


class Events(Body):
    events: Annotated[list[NewEvent], msgspec.Meta(max_length=MAX_ROWS)]


class NewExposure(Body):
    experiment: Key
    visitor: Id
    variant: Key
    allocation: Serial
    attributes: Attributes | None = None
    time: Moment | None = None


class Exposures(Body):
    exposures: Annotated[list[NewExposure], msgspec.Meta(max_length=MAX_ROWS)]


class Linked(msgspec.Struct):
    linked: bool = True


class Accepted(msgspec.Struct):
    accepted: int


def _decide(config: ProjectConfig, calls: list[Call[Decide]]) -> list[Any]:
    asks: list[enrolment.Ask | Refusal] = []
    for call in calls:
        asked, assigners = call.data, ("server", "app") if call.secret else ("app",)
        try:
            found = enrolment.find(config, asked.experiment, assigners, call.secret)
            asks.append(enrolment.Ask(found, asked.visitor, asked.attributes or {}, asked.expose))
        except Refusal as refusal:
            asks.append(refusal)
    decisions = iter(enrolment.decide(config, [a for a in asks if not isinstance(a, Refusal)]))
    return [ask if isinstance(ask, Refusal) else next(decisions) for ask in asks]


def _identify(config: ProjectConfig, calls: list[Call[Identify]]) -> list[Any]:
    pairs = [links.Pair(call.data.visitor, call.data.user, call.secret) for call in calls]
    return [refusal or Linked() for refusal in links.link(config.id, pairs)]


def _events(config: ProjectConfig, calls: list[Call[Events]]) -> list[Any]:
    def check(new: NewEvent, secret: bool) -> store.EventRow:
        details = (micros_of(new.time), new.id, new.value, new.refunds, new.item)
        row = store.EventRow(config.id, new.visitor, new.goal, *details)
        return events.checked(config, row, secret=secret)

    answers, rows = _all_or_none("events", calls, check)
    store.add_events(rows)
    return answers


def _exposures(config: ProjectConfig, calls: list[Call[Exposures]]) -> list[Any]:
    def check(new: NewExposure, secret: bool) -> exposures.Shown:
        assigners = ("server", "app", "external") if secret else ("app",)
        return exposures.shown(
            config,
            enrolment.find(config, new.experiment, assigners, secret),
            visitor=new.visitor,
            variant=new.variant,
            allocation=new.allocation,
            time=micros_of(new.time),
            attributes=new.attributes or {},
        )

    answers, rows = _all_or_none("exposures", calls, check)
    exposures.report(config, rows)
    return answers


def _all_or_none(
    name: str, calls: Sequence[Call[Any]], check: Callable[[_In, bool], _Out]
) -> tuple[list[Accepted | Refusal], list[_Out]]:
    """Each call's answer, and the rows of those calls that have no bad row."""
    answers: list[Accepted | Refusal] = []
    good: list[_Out] = []
    for call in calls:
        rows: list[_Out] = []
        try:
            for row in getattr(call.data, name):
                rows.append(check(row, call.secret))
        except Refusal as refusal:
            answers.append(refusal.within(f"{name}[{len(rows)}]"))
        else:
            answers.append(Accepted(len(rows)))
            good += rows
    return answers, good


ROUTES: list[Route[Any]] = [
    Route("/api/v1/decide", lambda r: parse(r.body, Decide), _decide, public=True),
    Route("/api/v1/identify", lambda r: parse(r.body, Identify), _identify, public=True),
    Route(
        "/api/v1/events",
        lambda r: parse(r.body, Events),
        _events,
        public=True,
        max_body=MAX_BATCH_BYTES,
    ),
    Route(
        "/api/v1/exposures",
        lambda r: parse(r.body, Exposures),
        _exposures,
        public=True,
        max_body=MAX_BATCH_BYTES,
    ),
]
