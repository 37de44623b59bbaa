"""Whether variants got the visitors that their weights promised (Lindon and Malek, 2022)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.sample import Floats, divide, read_counts

ALPHA = 0.001
# Dirichlet priors on the planned shares, as (weight, visitors per variant). Most faults are
# slight; the loose prior is for a variant that gets nobody.
PRIORS = ((0.9, 200), (0.1, 2))


@dataclass(frozen=True)
class SampleRatio:
    ok: bool
    p_value: float
    """Valid at every look."""
    observed: Floats
    expected: Floats


def sample_ratio(visitors: ArrayLike, weights: ArrayLike | None = None) -> SampleRatio:
    """`weights` are relative: one row for each period, one row for all, or by default equal."""
    seen = read_counts("visitors", visitors)
    planned = np.ones_like(seen) if weights is None else read_counts("weights", weights)
    if planned.shape not in (seen.shape, seen[:1].shape):
        raise ValueError(f"weights has shape {planned.shape}, but visitors has {seen.shape}")
    if (seen.any(1) & ~planned.any(1)).any():
        raise ValueError("weights must not all be 0")
    observed = seen.sum(0)
    expected = (seen.sum(1)[:, None] * divide(planned, planned.sum(1)[:, None])).sum(0)
    possible = expected > 0
    p_value = 0.0 if observed[~possible].any() else _p_value(observed[possible], expected[possible])
    return SampleRatio(p_value > ALPHA, p_value, observed, expected)


def _p_value(observed: Floats, expected: Floats) -> float:
    if len(observed) < 2:
        return 1.0
    shares = expected / expected.sum()
    logs = []
    for weight, strength in PRIORS:
        prior = strength * len(shares) * shares
        logs.append(np.log(weight) + _log_beta(prior + observed) - _log_beta(prior))
    return float(np.exp(min(observed @ np.log(shares) - np.logaddexp.reduce(logs), 0)))


def _log_beta(counts: Floats) -> float:
    return float(special.gammaln(counts).sum() - special.gammaln(counts.sum()))
