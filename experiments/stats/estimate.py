"""From counts to posteriors."""

import numpy as np

from experiments.stats.periods import (
    fit_rates,
    fit_values,
    one_conversion_variance,
    separate_variances,
)
from experiments.stats.posterior import Beta, Normal, Posterior
from experiments.stats.sample import Floats, Sample, divide

# A bandit stops measuring a variant just when luck has run against it, which freezes that luck
# into the estimate. This much more variance restores the intervals' coverage in simulation.
STARVED_VARIANCE = 1.7
STARVED_SHARE = 0.08  # Of an even share, among the latest fifth of the visitors.


def estimate(sample: Sample, adjust: bool) -> Posterior:
    """Posteriors from the totals, or with `adjust` from comparisons within periods."""
    adjust = adjust and sample.seen.sum() > 1
    if sample.binary:
        return _adjusted_rates(sample) if adjust else _pooled_rates(sample)
    return _adjusted_values(sample) if adjust else _pooled_values(sample)


def _pooled_rates(sample: Sample) -> Beta:
    conversions = sample.conversions.sum(0)
    return Beta(1 + conversions, 1 + sample.visitors.sum(0) - conversions)


def _pooled_values(sample: Sample) -> Normal:
    visitors, total = sample.visitors.sum(0), sample.total.sum(0)
    mean = np.where(visitors > 0, divide(total, visitors), divide(total.sum(), visitors.sum()))
    spread = np.maximum(sample.squares.sum(0) - total * mean, 0) + one_conversion_variance(sample)
    return Normal(mean, np.sqrt(spread) / np.maximum(visitors, 1))


def _adjusted_rates(sample: Sample) -> Beta:
    """Betas with the fitted means, and only as many conversions as the overlap is worth."""
    pooled, seen = _pooled_rates(sample), sample.seen
    fit = fit_rates(sample.select(seen))
    variance = separate_variances(fit.covariance, 1 / pooled.a[seen]) * _widening(sample)[seen]
    worth = np.maximum(1 / variance, 1)
    rate = fit.mean / max(fit.mean.max(), 1)
    a, b = pooled.a.copy(), pooled.b.copy()
    a[seen], b[seen] = worth, np.maximum(worth * (1 - rate) / rate, 1)
    return Beta(a, b)


def _adjusted_values(sample: Sample) -> Normal:
    pooled, seen = _pooled_values(sample), sample.seen
    fit = fit_values(sample.select(seen))
    mean, deviation = pooled.mean.copy(), pooled.deviation.copy()
    mean[seen] = fit.mean
    variance = separate_variances(fit.covariance, deviation[seen] ** 2) * _widening(sample)[seen]
    deviation[seen] = np.sqrt(variance)
    return Normal(mean, deviation)


def _widening(sample: Sample) -> Floats:
    so_far = sample.visitors.sum(1).cumsum()
    latest = sample.visitors[so_far > 0.8 * so_far[-1]].sum(0)
    return np.where(latest < STARVED_SHARE * latest.mean(), STARVED_VARIANCE, 1.0)
