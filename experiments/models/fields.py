"""Field types and validators that several models share."""

import math
import re
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

KEY_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z"
KEY_RULE = (
    "Use up to 64 letters, digits, dots, hyphens or underscores, starting with a letter or digit."
)
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
MAX_ID_LENGTH = 200
MAX_PAYLOAD_BYTES = 32_768
MAX_PAYLOAD_DEPTH = 32

# Raw rows keep time as microseconds since 1970: smaller and quicker than a timestamp on SQLite.
SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

validate_key = RegexValidator(KEY_PATTERN, KEY_RULE, code="key")


def now_micros() -> int:
    return time.time_ns() // 1_000


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def to_datetime(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def validate_finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a finite number.")


def validate_text(value: str) -> None:
    if UNSTORABLE.search(value):
        raise ValidationError("Text cannot contain a NUL or a lone surrogate.")


def validate_json(value: object, depth: int = 0) -> None:
    """Refuse what JSON or one of the databases cannot hold."""
    if depth > MAX_PAYLOAD_DEPTH:
        raise ValidationError(f"JSON can be nested at most {MAX_PAYLOAD_DEPTH} levels deep.")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            validate_json(item, depth + 1)
    elif isinstance(value, str):
        validate_text(value)
    elif isinstance(value, float):
        validate_finite(value)


def validate_payload(value: object) -> None:
    validate_json(value)
    if len(msgspec.json.encode(value)) > MAX_PAYLOAD_BYTES:
        raise ValidationError(f"A payload can be at most {MAX_PAYLOAD_BYTES:,} bytes.")


class ExactField(models.TextField[int, int]):
    """An integer of any size. Neither database rounds it, so sums can be undone exactly."""

    def from_db_value(self, value: str | None, *_: Any) -> int | None:
        return self.to_python(value)

    def to_python(self, value: str | int | None) -> int | None:
        return None if value is None else int(value)

    def get_prep_value(self, value: int) -> str:
        return str(value)


def raw_key(model: str) -> "models.ForeignKey[Any, Any]":
    """A foreign key on a table with a row per visitor: no index or constraint to slow a write."""
    return models.ForeignKey(
        model, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )


def between(low: float, high: float, *, above: bool = False) -> list[Any]:
    """Validators for a finite number in a range; `above` leaves out the lower end."""
    lowest = MinValueValidator(low)
    if above:
        lowest = MinValueValidator(math.nextafter(low, high), f"Enter a number above {low:g}.")
    return [validate_finite, lowest, MaxValueValidator(high)]
