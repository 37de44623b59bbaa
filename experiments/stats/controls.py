"""A bandit's settings, and the limits that they put on its weights."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.sample import Floats, Mask, Sample, divide, per_variant, require_fraction

FLOOR = 0.002
FLOORS_IN_ALL = 0.02
WARM_UP = 100
BREACH_CERTAINTY = 0.99


@dataclass(frozen=True)
class Prior:
    """History worth `visitors` visitors at this `mean`; each is one number, or one per variant.

    It counts as an earlier period, so only the differences between variants carry over, and a
    rate that has since moved for all of them does no harm.
    """

    mean: ArrayLike
    visitors: ArrayLike

    def __post_init__(self) -> None:
        visitors = np.asarray(self.visitors, dtype=float)
        if not (np.isfinite(visitors).all() and (visitors >= 0).all() and visitors.any()):
            raise ValueError("prior.visitors must be positive")


@dataclass(frozen=True)
class Controls:
    """Making one refuses impossible settings by name; `floors` also checks their total."""

    floor: ArrayLike | None = None
    """The least share, for all or per variant. By default FLOOR, and FLOORS_IN_ALL at most."""
    warm_up: int = WARM_UP
    """A variant gets an even share until it has had this many visitors."""
    ramp: float | None = None
    """The most that a share may move in one update."""
    half_life: float | None = None
    """The age at which a period counts half, in the unit of `ages`."""
    prior: Prior | None = None

    def __post_init__(self) -> None:
        if self.floor is not None and not (np.asarray(self.floor, dtype=float) >= 0).all():
            raise ValueError("floor must not be negative")
        if not 0 <= self.warm_up < math.inf:
            raise ValueError("warm_up must not be negative")
        if self.ramp is not None and not 0 < self.ramp <= 1:
            raise ValueError("ramp must be above 0 and at most 1")
        if self.half_life is not None and not self.half_life > 0:
            raise ValueError("half_life must be positive")

    def floors(self, active: ArrayLike) -> Floats:
        """Each variant's floor, given which are active."""
        mask = np.asarray(active, dtype=bool)
        floor = min(FLOOR, FLOORS_IN_ALL / mask.sum()) if self.floor is None else self.floor
        floors: Floats = per_variant("floor", floor, len(mask)) * mask
        if floors.sum() > 1 + 1e-9:
            raise ValueError(f"floor adds up to {floors.sum():.1%}, which is above 100%")
        return floors


def breaches(
    visitors: ArrayLike, conversions: ArrayLike, limit: float, *, at_least: bool = False
) -> Mask:
    """Which variants clearly break "this rate stays under `limit`" (or, `at_least`, over it)."""
    require_fraction("limit", limit)
    sample = Sample.read(visitors, conversions)
    seen, converted = sample.visitors.sum(0), sample.conversions.sum(0)
    # Centred on the limit and worth one conversion, so a handful of visitors breaks nothing.
    worth = 1 / min(limit, 1 - limit)
    a, b = converted + worth * limit, seen - converted + worth * (1 - limit)
    under = special.betainc(a, b, limit)
    return np.asarray((under if at_least else 1 - under) >= BREACH_CERTAINTY)


def raise_to_floors(weights: Floats, floors: Floats) -> Floats:
    """The same weights, except that any under its floor is raised at the others' cost."""
    spare = np.maximum(weights - floors, 0)
    return np.asarray(floors + divide(spare, spare.sum()) * (1 - floors.sum()))


def apply_ramp(target: Floats, previous: Floats, floors: Floats, ramp: float) -> Floats:
    """Go from `previous` towards `target` until some share has moved by `ramp`.

    Floors come first: a start that is under one is raised to it at once.
    """
    if (previous <= floors).all():
        return target
    start = raise_to_floors(previous, floors)
    return np.asarray(start + (target - start) * ramp / max(np.abs(target - start).max(), ramp))
