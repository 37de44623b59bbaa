"""When a bandit has little left to gain, and what it has gained."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.posterior import Posterior
from experiments.stats.sample import Floats, divide, read_counts
from experiments.stats.summary import Summary

PROB_BEST = 0.95
RELATIVE_LOSS = 0.005
SUSTAINED_DAYS = 3.0
# How far variants may truly differ, relative to their mean.
SPREADS = np.array([0, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8])


def graduation_candidate(summary: Summary) -> int | None:
    """The leader, if it is very likely best and choosing it risks little. This is not proof."""
    leader = summary.leader
    if leader is None or summary.prob_best[leader] < PROB_BEST:
        return None
    little = RELATIVE_LOSS * abs(summary.mean[leader])
    return leader if summary.expected_loss[leader] <= little else None


def gain_over_even_split(
    visitors: ArrayLike, summary: Summary, *, lower_is_better: bool = False
) -> float:
    """The conversions (or value) gained over an even split of the same visitors; may be negative.

    Traffic follows luck as well as merit, so the raw means would show a gain between identical
    variants. They are first drawn together as far as chance explains their spread.
    """
    if not summary.comparable.any():
        return 0.0
    means = _shrunken_means(summary.posterior.select(summary.comparable))
    seen = read_counts("visitors", visitors)[:, summary.comparable]
    return gain_at_means(seen, means, lower_is_better=lower_is_better)


def gain_at_means(visitors: ArrayLike, means: Floats, *, lower_is_better: bool = False) -> float:
    """A variant takes part from its first period with visitors to its last."""
    seen = read_counts("visitors", visitors)
    present = (seen.cumsum(0) > 0) & (seen[::-1].cumsum(0)[::-1] > 0)
    even = present * divide(seen.sum(1), present.sum(1))[:, None]
    gain = float(np.sum((seen - even) @ means))
    return -gain if lower_is_better else gain


def _shrunken_means(posterior: Posterior) -> Floats:
    """A normal hierarchical model, averaged over SPREADS by how well each explains the means."""
    mean, noise = posterior.mean, posterior.deviation**2
    spread = (SPREADS[:, None] * np.average(np.abs(mean), weights=1 / noise)) ** 2
    precision = 1 / (spread + noise)
    centre = (precision @ mean / precision.sum(1))[:, None]
    fit = (np.log(precision) - precision * (mean - centre) ** 2).sum(1) - np.log(precision.sum(1))
    return np.asarray(special.softmax(fit / 2) @ (centre + spread * precision * (mean - centre)))
