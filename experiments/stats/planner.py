"""How many visitors an answer takes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from experiments.stats.sample import Floats, require_fraction
from experiments.stats.sequential import critical_z

# Past this, cookies expire and seasons turn before a fixed split has its answer.
PATIENCE_DAYS = 56
USUAL_LIFT = 0.1


@dataclass(frozen=True)
class Plan:
    """Visitors are totals over all variants, evenly split."""

    visitors: int
    """By then the verdict has come with the chance `power`."""
    typical_visitors: int
    """By then it has come half the time."""
    classical_visitors: int
    days: int
    typical_days: int
    classical_days: int
    conversions_at_stake: float
    """What an even split gives up over `visitors`, if one variant has the lift."""
    bandit_suits: bool
    """Proof would come too late to use, so earning while learning is the better aim."""


def plan(
    rate: float,
    lift: float,
    *,
    daily_visitors: float,
    variants: int = 2,
    days_available: float = PATIENCE_DAYS,
    power: float = 0.8,
    alpha: float = 0.05,
) -> Plan:
    """The visitors and days until `verdict` finds a relative `lift` on a conversion `rate`."""
    classical = classical_sample_size(rate, lift, variants=variants, power=power, alpha=alpha)
    if not 0 < daily_visitors < math.inf:
        raise ValueError("daily_visitors must be positive")
    pooled = rate * (1 + lift / 2)
    sizes = classical / variants * np.geomspace(0.01, 100, 400)
    information = sizes / 2 * pooled / (1 - pooled)
    found = _chance_found(information, abs(lift) * rate / pooled, alpha / (variants - 1))
    typical, likely = (math.ceil(variants * np.interp(p, found, sizes)) for p in (0.5, power))
    days = math.ceil(likely / daily_visitors)
    losers = (variants - 1) / variants if lift > 0 else 1 / variants
    return Plan(
        visitors=likely,
        typical_visitors=typical,
        classical_visitors=classical,
        days=days,
        typical_days=math.ceil(typical / daily_visitors),
        classical_days=math.ceil(classical / daily_visitors),
        conversions_at_stake=likely * losers * rate * abs(lift),
        bandit_suits=days > days_available,
    )


def classical_sample_size(
    mean: float,
    lift: float,
    *,
    deviation: float | None = None,
    variants: int = 2,
    power: float = 0.8,
    alpha: float = 0.05,
) -> int:
    """Visitors in all for `classical_verdict` (Fleiss, with no continuity correction).

    `mean` is the conversion rate, or with a `deviation` the value per visitor.
    """
    require_fraction("power", power)
    require_fraction("alpha", alpha)
    if variants < 2:
        raise ValueError("variants must be at least 2")
    if not 1e-6 <= abs(lift) < math.inf:
        raise ValueError("lift must be a number other than 0")
    if deviation is None:
        other = mean * (1 + lift)
        require_fraction("rate", mean)
        require_fraction("the rate after the lift", other)
        null = math.sqrt((mean + other) * (1 - (mean + other) / 2))
        actual = math.sqrt(mean * (1 - mean) + other * (1 - other))
    elif 0 < deviation < math.inf and 0 < mean < math.inf:
        null = actual = deviation * math.sqrt(2)
    else:
        raise ValueError("mean and deviation must be positive")
    reach = -special.ndtri(alpha / (variants - 1) / 2) * null + special.ndtri(power) * actual
    return variants * max(math.ceil((reach / (mean * lift)) ** 2), 1)


def growth_needed(z: Floats, information: Floats, alpha: float, margin: float) -> float | None:
    """More data, as a multiple of what there is, until one variant wins or all are ruled out."""
    if information.max(initial=0) < 5:
        return None
    information = np.maximum(information, 1e-3)
    # Early lifts are exaggerated and a true lift of exactly 0 is unlikely, so look ahead with the
    # root mean square of a shrunken estimate.
    precision = information + USUAL_LIFT**-2
    lift = np.sqrt(z**2 * information / precision**2 + 1 / precision)
    growth = np.geomspace(0.02, 1e5, 60)[:, None]
    later = information * (1 + growth)
    seen = (np.abs(z) / np.sqrt(information) + growth * lift) / (1 + growth)
    reach = critical_z(later, alpha) / np.sqrt(later)
    done = ((seen > reach) & (z > 0)).any(1) | ((seen > reach) | (seen + reach < margin)).all(1)
    return float(growth[np.argmax(done), 0]) if done.any() else None


def _chance_found(information: Floats, lift: float, alpha: float) -> Floats:
    """The share of seeded random walks that have crossed the test's boundary by each look."""
    steps = np.diff(information, prepend=0)
    noise = np.random.default_rng(0).standard_normal((1000, len(steps))) * np.sqrt(steps)
    scores = lift * information + np.vstack([noise, -noise]).cumsum(1)
    crossed = scores >= critical_z(information, alpha) * np.sqrt(information)
    return np.asarray(np.maximum.accumulate(crossed, axis=1).mean(0))
