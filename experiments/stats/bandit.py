"""Thompson sampling's next weights."""

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats.contest import contest
from experiments.stats.controls import Controls, Prior, apply_ramp
from experiments.stats.cuped import apply_cuped
from experiments.stats.periods import (
    fit_rates,
    fit_values,
    one_conversion_variance,
    separate_variances,
)
from experiments.stats.posterior import Normal
from experiments.stats.sample import (
    Floats,
    History,
    Mask,
    Sample,
    Values,
    divide,
    per_variant,
    read_active,
)

DEFAULTS = Controls()
# Variants of one page seldom differ by more than about 1 / sqrt(15), a quarter.
PRIOR_CONVERSIONS = 15
MAX_SHARPNESS = 6
SHARPEN_PER_VARIANT = 150
SHARPEN_PER_PERIOD = 10


def thompson_weights(
    visitors: ArrayLike,
    conversions: ArrayLike,
    *,
    values: Values | None = None,
    history: History | None = None,
    lower_is_better: bool = False,
    controls: Controls = DEFAULTS,
    active: ArrayLike | None = None,
    blocked: ArrayLike | None = None,
    previous: ArrayLike | None = None,
    ages: ArrayLike | None = None,
) -> Floats:
    """The next weights, which add up to 1: floors, and the rest by the chance of being best.

    A variant that is not `active` gets 0. One that is `blocked` by a constraint keeps only its
    floor, unless all are. A ramp needs the `previous` weights, and a half-life the `ages` of the
    periods. A late variant is a column that starts with zeros.
    """
    sample, _ = apply_cuped(Sample.read(visitors, conversions, values), history)
    return share_traffic(
        believe(forget(sample, controls, ages), controls.prior),
        sample,
        lower_is_better=lower_is_better,
        controls=controls,
        active=active,
        blocked=blocked,
        previous=previous,
    )


def share_traffic(
    belief: Normal,
    sample: Sample,
    *,
    lower_is_better: bool = False,
    controls: Controls = DEFAULTS,
    active: ArrayLike | None = None,
    blocked: ArrayLike | None = None,
    previous: ArrayLike | None = None,
) -> Floats:
    """Weights from a belief, after warm-up, floors and ramp. `sample` says who has warmed up."""
    running = read_active(active, sample.variants)
    floors = controls.floors(running)
    allowed = running
    if blocked is not None:
        allowed = running & (per_variant("blocked", blocked, sample.variants) == 0)
        allowed = allowed if allowed.any() else running

    warming = allowed & _warming(sample, running, controls)
    shares = warming / allowed.sum()
    if (ready := allowed & ~warming).any():
        chances = contest(belief.select(ready), lower_is_better).prob_best
        shares[ready] = chances * ready.sum() / allowed.sum()
    weights = _above_floors(shares, floors, warming)

    if controls.ramp is None:
        return weights
    if previous is None:
        raise ValueError("a ramp needs the previous weights")
    before = per_variant("previous", previous, sample.variants) * running
    return apply_ramp(weights, divide(before, before.sum()), floors, controls.ramp)


def _warming(sample: Sample, running: Mask, controls: Controls) -> Mask:
    """At the start all variants wait for the last; a late one waits alone."""
    seen = sample.visitors.sum(0)
    if controls.prior is not None:
        seen = seen + per_variant("prior.visitors", controls.prior.visitors, sample.variants)
    cold: Mask = running & (seen < controls.warm_up)
    starting = cold.any() and seen[running].mean() < 2 * controls.warm_up
    return running if starting else cold


def _above_floors(shares: Floats, floors: Floats, warming: Mask) -> Floats:
    """Warming variants keep their even share as far as the others' floors leave room."""
    spare = max(1 - floors.sum(), 0)
    extra = np.maximum(shares - floors, 0) * warming
    rest = shares * ~warming
    if extra.sum() > spare or not rest.any():
        return floors + divide(extra, extra.sum()) * spare
    return np.asarray(floors + extra + rest / rest.sum() * (spare - extra.sum()))


def forget(sample: Sample, controls: Controls, ages: ArrayLike | None) -> Sample:
    if controls.half_life is None or not sample.visitors.any():
        return sample
    age = np.asarray(ages, dtype=float)
    if age.shape != (len(sample.visitors),) or not (age >= 0).all():
        raise ValueError("a half_life needs ages: one for each period, and none negative")
    return sample.discount(0.5 ** np.minimum(age / controls.half_life, 100))


def with_prior(sample: Sample, prior: Prior | None) -> Sample:
    if prior is None:
        return sample
    mean = per_variant("prior.mean", prior.mean, sample.variants)
    visitors = per_variant("prior.visitors", prior.visitors, sample.variants)
    if sample.binary:
        if ((mean < 0) | (mean > 1)).any():
            raise ValueError("prior.mean must be a rate between 0 and 1")
        conversions = squares = visitors * mean
    else:
        # History is taken to be as noisy as today's visitors.
        rate = (sample.conversions.sum() + 1) / (sample.visitors.sum() + 1)
        conversions = visitors * rate
        squares = visitors * mean**2 + conversions * one_conversion_variance(sample)
    return sample.prepend((visitors, conversions, visitors * mean, squares))


def believe(sample: Sample, history: Prior | None) -> Normal:
    """Posteriors within periods, drawn towards the pooled mean and then sharpened."""
    sharper = sharpness(sample)
    seen = sample.visitors.sum() + 1
    pooled = Prior(
        mean=(sample.total.sum() + sample.binary) / seen,
        visitors=PRIOR_CONVERSIONS * seen / (sample.conversions.sum() + 1),
    )
    sample = with_prior(with_prior(sample, pooled), history)
    conversions = sample.conversions.sum(0) + 1
    if sample.binary:
        fit = fit_rates(sample)
        mean, own, binomial = np.log(fit.mean), 1 / conversions, max(1 - fit.mean.mean(), 0.01)
    else:
        fit = fit_values(sample)
        own = one_conversion_variance(sample) * conversions / sample.visitors.sum(0) ** 2
        mean, binomial = fit.mean, 1
    variance = separate_variances(fit.covariance, own, anchor=int(np.argmin(own)))
    return Normal(mean, np.sqrt(variance * binomial / sharper))


def sharpness(sample: Sample) -> float:
    """Plain Thompson sampling explores too long, so its variance is cut (Chapelle and Li, 2011).

    Not while conversions are few, in all or per period: there it starves the better variant.
    """
    conversions = sample.conversions.sum()
    # Weighted by size, so that periods which are forgotten, or only minutes long, do not dilute it.
    size = sample.visitors.sum(1)
    per_period = divide(size @ sample.conversions.sum(1), size.sum())
    earned = min(
        conversions / sample.variants / SHARPEN_PER_VARIANT, per_period / SHARPEN_PER_PERIOD
    )
    return float(min(1 + earned, MAX_SHARPNESS))
