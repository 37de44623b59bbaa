"""Ways to share out traffic. Each takes visitors and conversions with one row per period."""

from collections.abc import Callable

import numpy as np

from experiments.stats.bandit import thompson_weights
from experiments.stats.contest import contest
from experiments.stats.posterior import Beta
from experiments.stats.sample import Floats, divide

Policy = Callable[[Floats, Floats], Floats]
EPSILON = 0.1


def even_split(visitors: Floats, conversions: Floats) -> Floats:
    return np.full(visitors.shape[1], 1 / visitors.shape[1])


def epsilon_greedy(visitors: Floats, conversions: Floats) -> Floats:
    best = _to_highest(divide(conversions.sum(0), visitors.sum(0)))
    return EPSILON * even_split(visitors, conversions) + (1 - EPSILON) * best


def upper_confidence_bound(visitors: Floats, conversions: Floats) -> Floats:
    """UCB1 scaled by the pooled variance; unscaled, it never stops exploring at low rates."""
    seen = visitors.sum(0)
    if not seen.all():
        return _to_highest(-seen)
    pooled = (conversions.sum() + 1) / (seen.sum() + 2)
    bonus = np.sqrt(2 * pooled * (1 - pooled) * np.log(seen.sum()) / seen)
    return _to_highest(conversions.sum(0) / seen + bonus)


def textbook_thompson(visitors: Floats, conversions: Floats) -> Floats:
    converted = conversions.sum(0)
    return contest(Beta(1 + converted, 1 + visitors.sum(0) - converted)).prob_best


def _to_highest(scores: Floats) -> Floats:
    highest = scores == scores.max()
    return np.asarray(highest / highest.sum())


POLICIES: dict[str, Policy] = {
    "Even split": even_split,
    "Epsilon-greedy": epsilon_greedy,
    "UCB": upper_confidence_bound,
    "Textbook Thompson": textbook_thompson,
    "Liftwise": thompson_weights,
}
