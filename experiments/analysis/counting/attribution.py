"""Which events count for an exposure, and for how much."""

import math
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from experiments.models.fields import DAY

LOOKBACK = 30 * DAY  # How far before an exposure CUPED looks.


class Act(NamedTuple):
    """An event that is not a refund."""

    visitor: str
    time: int
    value: float
    kept: float  # The value after refunds.


class Part(NamedTuple):
    goal: str
    weight: float
    by_value: bool


class Measure(NamedTuple):
    """A goal as one experiment counts it. A plain goal is a mix of one part."""

    goal: str
    parts: tuple[Part, ...]
    cap: float | None


class Result(NamedTuple):
    """The fields of an Outcome."""

    converted: bool
    value: float
    amount: float
    capped: float
    before: float


def after_refunds(value: float, refunds: Sequence[float | None]) -> float:
    """A refund with no amount takes all of the purchase, and none takes more."""
    refunded = math.fsum(math.inf if amount is None else amount for amount in refunds)
    return value - min(refunded, max(value, 0.0))


def attribute(
    measure: Measure,
    acts: Mapping[str, Sequence[Act]],
    exposed: int,
    window: int,
    known: Container[str],
) -> Result | None:
    """What a visitor's acts, by goal, come to for an exposure at the time `exposed`.

    `known` are the ids that were theirs by then. Only those give a history for CUPED: a variant
    that makes more people sign in would otherwise reveal more history, and bias the estimate.
    """
    during: list[tuple[Part, list[float]]] = []
    earlier: list[tuple[Part, list[float]]] = []
    for part in measure.parts:
        if not (own := acts.get(part.goal)):
            continue
        if values := [act.kept for act in own if exposed <= act.time <= exposed + window]:
            during.append((part, values))
        history = (act for act in own if exposed - LOOKBACK <= act.time < exposed)
        if values := [act.value for act in history if act.visitor in known]:
            earlier.append((part, values))
    if not during and not earlier:
        return None
    value, amount, capped = _total(during, measure.cap)
    return Result(bool(during), value, amount, capped, _total(earlier, measure.cap)[2])


def _total(parts: list[tuple[Part, list[float]]], cap: float | None) -> tuple[float, float, float]:
    """The total, the part of it that comes from values, and the total with that part capped."""
    converted = math.fsum([part.weight for part, _ in parts if not part.by_value])
    amount = math.fsum([part.weight * math.fsum(values) for part, values in parts if part.by_value])
    clipped = amount if cap is None else max(-cap, min(cap, amount))
    return converted + amount, amount, converted + clipped
