"""Takes what the snippet reports. Good rows are kept, and the others named."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec

from experiments.delivery import enrolment, events, exposures, links, signals, store
from experiments.delivery.bots import is_bot_on
from experiments.delivery.config import ProjectConfig
from experiments.delivery.http import Call, Request, Route
from experiments.delivery.parsing import Amount, Id, Key, Serial, convert, parse_plain, read_json
from experiments.delivery.refusal import Refusal
from experiments.delivery.roll import Roll
from experiments.models.campaign import RECIPIENT_ID
from experiments.models.fields import DAY, now_micros

MAX_ROWS = 100
# A browser's clock is not trusted: it says how many milliseconds ago something happened.
Age = Annotated[float, msgspec.Meta(le=365 * DAY // 1_000)]


class ExposureReport(msgspec.Struct, tag="exposure"):
    visitor: Id
    experiment: Key
    variant: Key
    allocation: Serial
    age: Age = 0
    attributes: dict[str, Any] = {}  # Whatever the site set. Only short scalars are kept.
    context: Annotated[str, msgspec.Meta(max_length=250)] | None = None


class EventReport(msgspec.Struct, tag="event"):
    visitor: Id
    goal: Key
    id: Id
    value: Amount | None = None
    item: Id | None = None
    age: Age = 0


class LinkReport(msgspec.Struct, tag="link"):
    visitor: Id
    user: Id


class SignalReport(msgspec.Struct, tag="signal"):
    kind: Literal["tag", "error", "selector"]
    subject: str = ""
    detail: str = ""


Row = ExposureReport | EventReport | LinkReport | SignalReport


class _Good(msgspec.Struct):
    rows: list[Row]


class Post(msgspec.Struct):
    rows: Sequence[Row | Refusal]
    received: int

    def time_of(self, row: ExposureReport | EventReport) -> int:
        return self.received - int(max(row.age, 0) * 1_000)


class Receipt(msgspec.Struct):
    rejected: list[dict[str, Any]] = []
    variants: dict[str, str] = {}  # What a linked user was given before, by experiment.
    taken: bool = False  # The anonymous id belongs to another user.

    def reject(self, index: int, refusal: Refusal) -> None:
        self.rejected.append({"row": index, "field": refusal.field, "message": refusal.message})


def _parse(request: Request) -> Post:
    good = parse_plain(request.body, _Good)
    rows = good.rows if good else _row_by_row(read_json(request.body))
    bot = is_bot_on(request.header(b"user-agent")[:500], request.header(b"origin")[:300])
    return Post([] if bot else rows, now_micros())


def _row_by_row(body: Any) -> list[Row | Refusal]:
    rows = body.get("rows") if isinstance(body, dict) else None
    if not isinstance(rows, list) or len(rows) > MAX_ROWS:
        raise Refusal(400, "rows", f"Send a list of at most {MAX_ROWS} rows.")
    return [_parsed(row) for row in rows]


def _parsed(row: Any) -> Row | Refusal:
    try:
        return convert(row, Row)  # type: ignore[arg-type]
    except Refusal as refusal:
        return refusal


def _collect(config: ProjectConfig, calls: list[Call[Post]]) -> list[Receipt]:
    receipts = [Receipt() for _ in calls]
    shown, happened, linking = [], [], []
    for call, receipt in zip(calls, receipts, strict=True):
        for index, row in enumerate(call.data.rows):
            try:
                match row:
                    case ExposureReport():
                        shown.append(_exposure(config, row, call.data.time_of(row)))
                    case EventReport():
                        happened.append(_event(config, row, call.data.time_of(row)))
                    case LinkReport():
                        linking.append((receipt, index, row))
                    case SignalReport():
                        signals.note(config, row.kind, row.subject, row.detail)
                    case Refusal():
                        receipt.reject(index, row)
            except Refusal as refusal:
                receipt.reject(index, refusal)
    exposures.report(config, shown)
    store.add_events(happened)
    if linking:
        _link(config, linking)
    return receipts


def _exposure(config: ProjectConfig, row: ExposureReport, time: int) -> exposures.Shown:
    experiment = config.holdout
    if experiment is None or experiment.key != row.experiment:
        experiment = enrolment.find(config, row.experiment, ("browser",), secret=False)
    return exposures.shown(
        config,
        experiment,
        visitor=row.visitor,
        variant=row.variant,
        allocation=row.allocation,
        time=time,
        attributes={k: v for k, v in row.attributes.items() if not isinstance(v, dict | list)},
        context=row.context,
    )


def _event(config: ProjectConfig, row: EventReport, time: int) -> store.EventRow:
    event = store.EventRow(config.id, row.visitor, row.goal, time, row.id, row.value, item=row.item)
    return events.checked(config, event, secret=False)


def _link(config: ProjectConfig, linking: list[tuple[Receipt, int, LinkReport]]) -> None:
    refusals = links.link(
        config.id, [links.Pair(row.visitor, row.user, False) for _, _, row in linking]
    )
    live = [
        experiment
        for experiment in config.experiments.values()
        if experiment.assigned_by == "browser" or experiment.is_holdout
        if experiment.status in ("running", "paused")
    ]
    roll = Roll(config.id, {row.user for _, _, row in linking}, [each.id for each in live])
    for (receipt, index, row), refusal in zip(linking, refusals, strict=True):
        if refusal:
            receipt.reject(index, refusal)
            # A forwarded message's recipient is taken too, but is not the browser's own id.
            receipt.taken |= refusal.field == "visitor" and not RECIPIENT_ID.fullmatch(row.visitor)
            continue
        for experiment in live:
            if placement := roll.placement(experiment, row.user):
                receipt.variants[experiment.key] = experiment.variants[placement.variant].key


ROUTE = Route("/c/{public_key}", _parse, _collect, public=True)
