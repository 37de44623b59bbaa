"""What the counts say about each variant."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats.contest import Contest, contest
from experiments.stats.cuped import apply_cuped
from experiments.stats.estimate import estimate
from experiments.stats.lift import ratio_intervals
from experiments.stats.periods import comparable_variants, split_changed
from experiments.stats.posterior import Posterior
from experiments.stats.sample import (
    Floats,
    History,
    Mask,
    Sample,
    Values,
    read_active,
    require_fraction,
)

LEADER_VISITORS = 100
LEADER_CONVERSIONS = 10


@dataclass(frozen=True)
class Summary:
    """One entry per variant, all finite. The masks say which entries are worth showing."""

    mean: Floats
    interval: Floats
    prob_best: Floats
    prob_beats_control: Floats
    expected_loss: Floats
    lift: Floats
    """mean / the control's mean - 1, whichever direction is better."""
    lift_interval: Floats
    comparable: Mask
    """False means "no data yet": the variant never had visitors at the same time as the rest."""
    has_lift: Mask
    """False for the control, without comparable data, or unless the control's mean is positive."""
    leader: int | None
    """The variant most likely to be best; None on a handful of visitors or conversions."""
    posterior: Posterior
    """Pass it to `curves` to draw it."""
    adjusted: bool
    """Whether variants were compared within periods, because the weights changed."""
    cuped_gain: float
    """The share of variance removed; a gain g is worth 1 / (1 - g) times the visitors."""


def summarize(
    visitors: ArrayLike,
    conversions: ArrayLike,
    *,
    values: Values | None = None,
    history: History | None = None,
    lower_is_better: bool = False,
    weights_changed: bool | None = None,
    only_comparable: bool = False,
    active: ArrayLike | None = None,
    level: float = 0.95,
) -> Summary:
    """Posterior means, credible intervals, P(best), expected loss and lift.

    Beta(1, 1) makes a variant with no visitors look best. Reports therefore pass
    `only_comparable`, which gives such a variant a P(best) and loss of 0, as it does one that is
    not `active`. Unless `weights_changed` is given, it is inferred from the rows.
    """
    require_fraction("level", level)
    raw = Sample.read(visitors, conversions, values)
    sample, gain = apply_cuped(raw, history)
    adjusted = split_changed(raw) if weights_changed is None else weights_changed
    adjusted = adjusted and bool(sample.visitors.any(1).sum() > 1)
    posterior = estimate(sample, adjusted)
    comparable = comparable_variants(sample.visitors if adjusted else sample.visitors.sum(0)[None])
    running = read_active(active, sample.variants)
    everyone = contest(posterior, lower_is_better)
    entrants = running & comparable if only_comparable else running
    prob_best, loss = _among(entrants, everyone, posterior, lower_is_better)
    levels = np.array([1 - level, 1 + level]) / 2
    ratios, exists = ratio_intervals(posterior, levels)
    exists[0], ratios[0] = False, 1
    mean = posterior.mean
    return Summary(
        mean=mean,
        interval=posterior.quantiles(levels),
        prob_best=prob_best,
        prob_beats_control=np.append(0.0, everyone.prob_beats_first[1:]),
        expected_loss=loss,
        lift=mean / mean[0] - 1 if mean[0] > 0 else np.zeros_like(mean),
        lift_interval=ratios - 1,
        comparable=comparable,
        has_lift=exists & comparable & comparable[0],
        leader=_leader(sample, prob_best, running & comparable),
        posterior=posterior,
        adjusted=adjusted,
        cuped_gain=gain,
    )


def _among(
    entrants: Mask, everyone: Contest, posterior: Posterior, lower_is_better: bool
) -> tuple[Floats, Floats]:
    if entrants.all():
        return everyone.prob_best, everyone.expected_loss
    prob_best, loss = np.zeros((2, len(entrants)))
    if entrants.any():
        result = contest(posterior.select(entrants), lower_is_better)
        prob_best[entrants], loss[entrants] = result.prob_best, result.expected_loss
    return prob_best, loss


def _leader(sample: Sample, prob_best: Floats, eligible: Mask) -> int | None:
    best = int(np.argmax(prob_best))
    ready = eligible & (sample.visitors.sum(0) >= LEADER_VISITORS)
    enough = ready.sum() > 1 and sample.conversions[:, ready].sum() >= LEADER_CONVERSIONS
    tied = (prob_best > prob_best[best] - 1e-9).sum() > 1
    return best if ready[best] and enough and not tied else None
