"""Credible intervals for a variant's mean divided by the control's."""

import numpy as np
from scipy import special

from experiments.stats.posterior import Beta, Normal, Posterior
from experiments.stats.quadrature import WEIGHTS, panels
from experiments.stats.sample import Floats, Mask

# With this many conversions and non-conversions, the series alone is right to 1e-6.
SERIES_COUNT = 60


def ratio_intervals(posterior: Posterior, levels: Floats) -> tuple[Floats, Mask]:
    """The ratio's quantiles at the two levels, and for which variants they exist."""
    if isinstance(posterior, Normal):
        return _fieller(posterior, float(special.ndtri(levels[1])))
    cumulants = _log_cumulants(posterior)
    logs = _cornish_fisher(cumulants, special.ndtri(levels))
    few = np.minimum(posterior.a, posterior.b) < SERIES_COUNT
    for variant in map(int, np.flatnonzero(few[1:] | few[0]) + 1):
        control, other = (Beta(posterior.a[[k]], posterior.b[[k]]) for k in (0, variant))
        if cumulants[1, 0] <= cumulants[1, variant]:
            logs[variant] = _solve(other, control, levels, logs[variant])
        else:
            logs[variant] = -_solve(control, other, 1 - levels, -logs[variant])
    return np.exp(logs), np.ones(len(logs), dtype=bool)


def _fieller(posterior: Normal, z: float) -> tuple[Floats, Mask]:
    """Fieller (1954). A ratio means nothing unless the control is clearly above zero."""
    mean, margin = posterior.mean, z * posterior.deviation
    scale = mean[0] ** 2 - margin[0] ** 2
    if mean[0] <= margin[0]:
        return np.ones((len(mean), 2)), np.zeros(len(mean), dtype=bool)
    root = np.sqrt((mean * margin[0]) ** 2 + margin**2 * scale)
    bounds = (mean[0] * mean[:, None] + root[:, None] * np.array([-1, 1])) / scale
    return bounds, np.ones(len(mean), dtype=bool)


def _log_cumulants(beta: Beta) -> Floats:
    orders = np.arange(5)[:, None]
    return np.asarray(
        special.polygamma(orders, beta.a) - special.polygamma(orders, beta.a + beta.b)
    )


def _cornish_fisher(cumulants: Floats, z: Floats) -> Floats:
    """Quantiles of the log ratio (Abramowitz and Stegun, 26.2.49)."""
    signs = np.array([-1, 1, -1, 1, -1])[:, None]
    mean, variance, *higher = (cumulants + signs * cumulants[:, :1])[..., None]
    g1, g2, g3 = (k / variance ** (n / 2) for n, k in enumerate(higher, start=3))
    shifted = (
        z
        + g1 * (z**2 - 1) / 6
        + g2 * (z**3 - 3 * z) / 24
        - g1**2 * (2 * z**3 - 5 * z) / 36
        + g3 * (z**4 - 6 * z**2 + 3) / 120
        - g1 * g2 * (z**4 - 5 * z**2 + 2) / 24
        + g1**3 * (12 * z**4 - 53 * z**2 + 17) / 324
    )
    return np.asarray(mean + np.sqrt(variance) * shifted)


def _solve(wide: Beta, narrow: Beta, levels: Floats, logs: Floats) -> Floats:
    """Newton's method for the quantiles of log(wide / narrow), integrating over the narrow one."""
    breaks = narrow.breaks()
    for _ in range(50):
        # The wide one's distribution has a corner where the ratio times the narrow one is 1.
        corner = special.logit(np.minimum(np.exp(-logs), 1)).clip(breaks[0, 0], breaks[0, -1])
        nodes, half = panels(np.sort(np.column_stack([breaks.repeat(len(logs), 0), corner])))
        points = nodes.reshape(len(logs), -1)
        height = narrow.log_height(points)
        mass = np.exp(height - height.max()) * (half * WEIGHTS).reshape(points.shape)
        mass /= mass.sum(1, keepdims=True)
        rates = np.minimum(np.exp(logs)[:, None] * special.expit(points), 1)
        below = (mass * special.betainc(wide.a, wide.b, rates)).sum(1)
        slope = (mass * rates * np.where(rates < 1, wide.density(rates), 0)).sum(1)
        limit = np.sqrt(wide.b / wide.a / (wide.a + wide.b))
        step = ((below - levels) / np.maximum(slope, 1e-300)).clip(-limit, limit)
        logs = logs - step
        if (np.abs(step) < 1e-4 * limit).all():
            break
    return logs
