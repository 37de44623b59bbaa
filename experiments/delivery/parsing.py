"""From a request's bytes to checked structs, or to a refusal that names the field."""

import json
import math
import re
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

import msgspec

from experiments.delivery.refusal import Refusal
from experiments.models.fields import (
    KEY_PATTERN,
    KEY_RULE,
    MAX_ID_LENGTH,
    SECOND,
    UNSTORABLE,
    now_micros,
    to_micros,
)

MAX_DEPTH = 8
MAX_VALUE = 1e12
EARLIEST = to_micros(datetime(2000, 1, 1, tzinfo=UTC))
CLOCK_SKEW = 3_600 * SECOND

Id = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ID_LENGTH)]
Key = Annotated[str, msgspec.Meta(pattern=KEY_PATTERN)]
Serial = Annotated[int, msgspec.Meta(ge=1, le=2**53)]
Amount = Annotated[float, msgspec.Meta(ge=-MAX_VALUE, le=MAX_VALUE)]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Attributes = Annotated[
    dict[
        Annotated[str, msgspec.Meta(max_length=64)],
        Annotated[str, msgspec.Meta(max_length=8_000)] | float | bool | None,
    ],
    msgspec.Meta(max_length=100),
]

_T = TypeVar("_T")
_ERROR = re.compile(r"(.*?)(?: - at `(?:key` in `)?\$\.?(.*)`)?\Z", re.DOTALL)
_NAMED = re.compile(r"Object (missing required|contains unknown) field `(.*)`", re.DOTALL)


def parse(body: bytes, shape: type[_T]) -> _T:
    parsed = parse_plain(body, shape)
    return convert(read_json(body), shape) if parsed is None else parsed


def parse_plain(body: bytes, shape: type[_T]) -> _T | None:
    """Most bodies are valid and can hide no NUL or deep nesting, so they need no second look."""
    if b"\\u0000" in body or body.count(b"{") + body.count(b"[") > MAX_DEPTH:
        return None
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError):
        return None


def read_json(body: bytes) -> Any:
    # Python's own parser lets NaN and lone surrogates through, so that `convert` can name them.
    try:
        return json.loads(body)
    except RecursionError:
        raise Refusal(400, None, "The JSON is nested too deeply.") from None
    except ValueError as error:
        raise Refusal(400, None, f"The body is not valid JSON: {error}.") from None


def convert(data: Any, shape: type[_T]) -> _T:
    """The shape is checked first, since that refuses an oversized list without walking it."""
    try:
        converted = msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise _explained(str(error)) from None
    except UnicodeError:
        check_storable(data)  # It names the field.
        raise
    check_storable(data)
    return converted


def micros_of(time: datetime | None) -> int:
    """A sender's time, or the present if it gave none."""
    now = now_micros()
    micros = now if time is None else to_micros(time)
    if micros < EARLIEST:
        raise Refusal(400, "time", "The time is before the year 2000.")
    if micros > now + CLOCK_SKEW:
        raise Refusal(400, "time", "The time is over an hour in the future. Check its offset.")
    return micros


def check_storable(value: Any, levels: int = MAX_DEPTH) -> None:
    """Refuse what a database cannot hold, and nesting deeper than `levels`."""
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise Refusal(400, None, "Text cannot contain a NUL or a lone surrogate.")
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise Refusal(400, None, "Numbers must be finite.")
    elif isinstance(value, dict | list):
        if not levels:
            raise Refusal(400, None, "The JSON is nested too deeply.")
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            try:
                check_storable(name)
                check_storable(item, levels - 1)
            except Refusal as refusal:
                raise _placed(refusal, name) from None


def _placed(refusal: Refusal, name: str | int) -> Refusal:
    step = f"[{name}]" if isinstance(name, int) else UNSTORABLE.sub("\ufffd", name[:100])
    if refusal.field and refusal.field.startswith("["):
        return Refusal(400, step + refusal.field, refusal.message)
    return refusal.within(step)


def _explained(error: str) -> Refusal:
    cause, path = _ERROR.findall(error)[0]
    path = path.replace("[...]", "")
    if named := _NAMED.match(cause):
        missing = named[1].startswith("missing")
        message = "This field is required." if missing else "There is no such field."
        refusal = Refusal(400, named[2][:100], message)
        return refusal.within(path) if path else refusal
    if "matching regex" in cause:
        return Refusal(400, path, KEY_RULE)
    if re.match("Expected `float` [<>]=", cause):
        bound = float(cause.split()[-1])
        side = "most" if "<" in cause else "least"
        return Refusal(400, path, f"Give a finite number of at {side} {bound:,.0f}.")
    if "datetime" in cause:
        return Refusal(400, path, "Give a real time with an offset, as in 2030-01-31T09:00:00Z.")
    return Refusal(400, path or None, f"{cause[:200]}.".replace("`", ""))
