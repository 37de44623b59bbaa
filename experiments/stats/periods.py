"""Compare variants within periods, so that a sale or a delay cannot favour the one with traffic."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from experiments.stats.sample import Floats, Mask, Sample, divide

CHANGE_LEVEL = 0.001


@dataclass(frozen=True)
class Fit:
    """Each variant's mean over the same mix of periods, and the covariance of their contrasts."""

    mean: Floats
    covariance: Floats


def split_changed(sample: Sample) -> bool:
    """Whether the rows differ in their split by more than chance.

    Pearson's test finds any large change. The second test finds a small one that lines up with
    the good periods, which is the only kind that would bias the totals.
    """
    visitors = sample.visitors[sample.visitors.any(1)][:, sample.seen]
    if min(visitors.shape) < 2:
        return False
    size, share = visitors.sum(1), visitors.sum(0) / visitors.sum()
    expected = np.outer(size, share)
    pearson = ((visitors - expected) ** 2 / expected).sum()
    if special.chdtrc((len(size) - 1) * (len(share) - 1), pearson) < CHANGE_LEVEL:
        return True
    level = sample.total.sum(1)[sample.visitors.any(1)] / size - sample.total.sum() / size.sum()
    aligned = divide((level @ (visitors - expected)) ** 2, share * (size @ level**2)).sum()
    return bool(special.chdtrc(len(share) - 1, aligned) < CHANGE_LEVEL)


def comparable_variants(visitors: Floats) -> Mask:
    """The variants linked by shared periods to the control, or else to the busiest that shares."""
    present = (visitors > 0).astype(float)
    present = present[present.sum(1) > 1]
    met = present.T @ present > 0
    start = 0 if met[0, 0] else int(np.argmax(visitors.sum(0) * met.diagonal()))
    linked: Mask = met[start]
    while ((wider := met[linked].any(0)) != linked).any():
        linked = wider
    return linked


def fit_rates(sample: Sample) -> Fit:
    """Fit conversions = visitors · level[period] · strength[variant], by Newton's method.

    This is the many-variant form of the Mantel-Haenszel ratio. The covariance is that of the log
    strengths, for Poisson counts. The prior is one more period, in which every variant has the
    same visitors and one conversion.
    """
    visitors = np.vstack([sample.visitors, np.ones(sample.variants)])
    by_period = np.append(sample.conversions.sum(1), sample.variants)
    by_variant = sample.conversions.sum(0) + 1
    logs = np.zeros(sample.variants)
    for _ in range(100):
        shares = _shares(visitors * np.exp(logs))
        covariance = _invert(shares, by_period)
        step = covariance @ (by_variant - by_period @ shares)
        size = np.ptp(step)
        logs += step / max(size, 1)
        if size < 1e-4:
            break
    strength, seen = np.exp(logs), sample.visitors.sum(0)
    pooled = (sample.conversions.sum() + 1) / (seen.sum() + 2)
    return Fit(strength * pooled * (seen + 1).sum() / ((seen + 1) @ strength), covariance)


def fit_values(sample: Sample) -> Fit:
    """Fit value = level[period] + effect[variant], which allows negative values.

    The covariance is White's (1980), so each variant and period has its own variance.
    """
    visitors, _, total, squares = sample.tables()
    size = visitors.sum(1)
    level = divide(total.sum(1), size)
    shares = _shares(np.vstack([visitors, np.ones(sample.variants)]))
    inverse = _invert(shares, np.append(size, sample.variants))
    effect = inverse @ (total.sum(0) - level @ visitors)
    level = level - shares[:-1] @ effect
    fitted = level[:, None] + effect
    noise = np.maximum(squares - 2 * fitted * total + visitors * fitted**2, 0)
    noise *= (size / np.maximum(size - 1, 0.5))[:, None]
    noise = np.vstack([noise, np.full(sample.variants, one_conversion_variance(sample))])
    cross = noise.T @ shares
    meat = np.diag(noise.sum(0)) - cross - cross.T + (shares.T * noise.sum(1)) @ shares
    # The effects were measured where variants overlap, so a lift needs the level from there too.
    overlap = size * (1 - (shares[:-1] ** 2).sum(1) + 1e-9)
    return Fit(effect + divide(overlap @ level, overlap.sum()), inverse @ meat @ inverse)


def one_conversion_variance(sample: Sample) -> float:
    """What one more conversion adds to a total's variance: a variant with none is not certain."""
    squares = sample.squares.sum()
    spread = squares - sample.total.sum() ** 2 / max(sample.visitors.sum(), 1)
    return float(max(spread, 1e-9 * squares) / max(sample.conversions.sum(), 1)) or 1.0


def separate_variances(covariance: Floats, own: Floats, anchor: int = 0) -> Floats:
    """Variances that let correlated estimates be treated as independent (Firth, 2004).

    Every contrast with the anchor keeps its exact variance, and the others err on the wide side.
    `own` is the least that each may have: its variance had the weights never changed.
    """
    contrasts = (
        covariance - covariance[anchor] - covariance[:, [anchor]] + covariance[anchor, anchor]
    )
    others = np.arange(len(own)) != anchor
    against = contrasts.diagonal()
    fair = (against * own[anchor] / (own[anchor] + own))[others].min()
    shared = max(own[anchor], min(fair, contrasts[others][:, others].min()))
    return np.asarray(np.where(others, np.maximum(against - shared, own), shared))


def _shares(table: Floats) -> Floats:
    return divide(table, table.sum(1, keepdims=True))


def _invert(shares: Floats, sizes: Floats) -> Floats:
    """Invert the information about contrasts. The added constant pins the free common level."""
    information = np.diag(sizes @ shares) - (shares.T * sizes) @ shares
    return np.asarray(np.linalg.inv(information + information.trace() / len(information) ** 2))
