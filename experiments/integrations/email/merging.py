"""Merge fields: `{{ first name }}`, or `{{ first name | a default }}`."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from experiments.integrations.files.header import plain_name

FIELD = re.compile(r"\{\{([^{}|\0]*)(?:\|([^{}\0]*))?\}\}")
# Slots are filled as fields are. No body can hold a NUL, so nothing else looks like one.
_SLOT = re.compile(r"\0(\w+)\0")
_EITHER = re.compile(f"{FIELD.pattern}|{_SLOT.pattern}")

EMAIL, UNSUBSCRIBE = "email", "unsubscribeurl"


class MergeError(ValueError):
    """A subject or body cannot be used. The message tells its author why."""


class Field(NamedTuple):
    name: str
    default: str | None
    written: str


Pattern = tuple[str | Field, ...]


def slot(name: str) -> str:
    return f"\0{name}\0"


def parse(source: str) -> Pattern:
    parts: list[str | Field] = []
    position = 0
    for found in _EITHER.finditer(source):
        name, default, slot_name = found.groups()
        key = found[0] if slot_name else plain_name(name)
        if not key:
            raise MergeError(f"The merge field {found[0][:40]} has no name.")
        parts += [source[position : found.start()], Field(key, default and default.strip(), name)]
        position = found.end()
    parts.append(source[position:])
    for part in parts:
        if isinstance(part, str) and "{{" in part:
            raise MergeError(f"“{part[part.index('{{') :][:30]}” lacks its closing }}}}.")
    return tuple(parts)


def fill(pattern: Pattern, values: Mapping[str, str], escape: Callable[[str], str] = str) -> str:
    return "".join(
        [
            part if isinstance(part, str) else escape(values.get(part.name) or part.default or "")
            for part in pattern
        ]
    )


def fill_url(source: str, values: Mapping[str, str]) -> str:
    """A field is one value within the URL, unless the URL starts with it."""
    pattern = _url_pattern(source)
    whole = 0 if pattern[0] else 2
    return fill(pattern[:whole], values) + fill(pattern[whole:], values, _quote)


def _quote(value: str) -> str:
    return quote(value, safe="")


_url_pattern = lru_cache(maxsize=256)(parse)
