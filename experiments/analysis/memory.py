"""What one report leaves for the next, because the counts cannot tell it."""

from datetime import datetime
from typing import Any

import msgspec


class Arrivals(msgspec.Struct):
    """When one goal's conversions came."""

    open_days: dict[int, tuple[int, int]] = {}  # Day of exposure: its visitors and converters.
    late: dict[int, int] = {}  # Days after the exposure: the conversions that arrived then.


class Milestone(msgspec.Struct):
    """The totals when the newest allocation was first seen."""

    allocation: int = 0
    visitors: float = 0
    conversions: float = 0


class Memory(msgspec.Struct):
    config_version: str = ""
    arrivals: dict[str, Arrivals] = {}
    milestone: Milestone = msgspec.field(default_factory=Milestone)
    warmed_up: bool = False
    candidate: str | None = None  # For graduation.
    candidate_since: datetime | None = None
    final: dict[str, Any] | None = None  # A classical test's results, once judged.
    segments_at: datetime | None = None
    told: dict[str, datetime] = {}  # The subject of each notice, and when it was written.
    alarms: list[str] = []  # The subjects that were failing at the last report.


def recall(stored: dict[str, Any]) -> Memory:
    return msgspec.convert(stored, Memory, str_keys=True)
