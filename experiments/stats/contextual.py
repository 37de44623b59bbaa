"""A bandit whose best variant may depend on the context.

A variant's relative effect in a context is its overall effect plus a normal deviation: a linear
mixed model, with a free level for each period of each context. How large the deviations are is
learned by averaging over SPREADS. Where context is irrelevant the spread goes to 0 and all
contexts learn as one; where it matters, each follows its own data as far as it has any.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.bandit import (
    DEFAULTS,
    PRIOR_CONVERSIONS,
    forget,
    share_traffic,
    sharpness,
    with_prior,
)
from experiments.stats.controls import Controls
from experiments.stats.periods import separate_variances
from experiments.stats.posterior import Normal
from experiments.stats.sample import Floats, Mask, Sample, divide, read_active

# The standard deviation of a relative effect between contexts, and its prior probability.
SPREADS, SPREAD_PRIOR = np.array(
    [(0, 0.8), (0.05, 0.02), (0.1, 0.04), (0.2, 0.07), (0.35, 0.045), (0.7, 0.025)]
).T
# A context's own level and noise start from the whole's, which is worth this many conversions.
BORROWED_CONVERSIONS = 5
FAVOURITE_Z = 1.0


@dataclass(frozen=True)
class Context:
    """One context's counts, and how old each of their periods is."""

    sample: Sample
    ages: ArrayLike
    previous: ArrayLike | None = None
    """The weights in force, for a ramp."""


@dataclass(frozen=True)
class Split:
    weights: Floats
    effects: Floats
    """Each variant's estimated mean in this context, up to a common constant."""
    favourite: int | None
    """The variant that is a standard error ahead of each other one here. This is not proof."""


def contextual_weights(
    contexts: Mapping[str, Context],
    *,
    lower_is_better: bool = False,
    controls: Controls = DEFAULTS,
    active: ArrayLike | None = None,
    blocked: ArrayLike | None = None,
) -> dict[str, Split]:
    """The next weights in each context. One with no visitors gets what a new context should."""
    whole = _merge(list(contexts.values()))
    samples = [forget(each.sample, controls, each.ages) for each in contexts.values()]
    recent = _merge([Context(s, c.ages) for s, c in zip(samples, contexts.values(), strict=True)])
    if controls.prior is not None:
        n, converted, y, yy = (table[:1] for table in with_prior(recent, controls.prior).tables())
        samples.append(Sample(n, converted, y, yy, whole.binary))
    scales, scores, information = map(
        np.array, zip(*(_evidence(sample, recent) for sample in samples), strict=True)
    )
    means, shared, own = _posterior(scores, information)

    running, sharper, splits = read_active(active, whole.variants), sharpness(recent), {}
    for c, (key, context) in enumerate(contexts.items()):
        covariance = shared[c] / sharper + own[c] / sharpness(samples[c])
        weights = share_traffic(
            _independent(means[c], covariance),
            whole,
            lower_is_better=lower_is_better,
            controls=controls,
            active=running,
            blocked=blocked,
            previous=context.previous,
        )
        merit = -means[c] if lower_is_better else means[c]
        favourite = _favourite(merit, shared[c] + own[c], running)
        splits[key] = Split(weights, scales[c] * means[c], favourite)
    return splits


def _merge(contexts: list[Context]) -> Sample:
    """All contexts together, with one row for each age."""
    ages = np.concatenate([np.resize(c.ages, len(c.sample.visitors)) for c in contexts])
    distinct, row = np.unique(ages, return_inverse=True)
    tables = np.zeros((len(distinct), 4, contexts[0].sample.variants))
    np.add.at(tables, row, np.vstack([np.stack(c.sample.tables(), axis=1) for c in contexts]))
    visitors, conversions, total, squares = tables.swapaxes(0, 1)
    return Sample(visitors, conversions, total, squares, contexts[0].sample.binary)


def _evidence(sample: Sample, whole: Sample) -> tuple[float, Floats, Floats]:
    """What a relative effect of 1 is worth here, and the effects' score and information."""
    overall = np.array([table.sum() for table in whole.tables()])
    overall = overall + np.array([2, 1, whole.binary, overall[3] / max(overall[1], 1) or 1])
    own = np.array([table.sum() for table in sample.tables()])
    visitors, conversions, total, squares = own + overall * BORROWED_CONVERSIONS / overall[1]
    # Unlike the mean, this stays above 0 when values are of both signs.
    scale = float(np.sqrt(squares * conversions) / visitors)
    noise = max(squares / visitors - (total / visitors) ** 2, 0.01 * scale**2)
    shares = divide(sample.visitors, sample.visitors.sum(1, keepdims=True))
    score = sample.total.sum(0) - sample.total.sum(1) @ shares
    information = np.diag(sample.visitors.sum(0)) - sample.visitors.T @ shares
    return scale, score * scale / noise, information * scale**2 / noise


def _posterior(scores: Floats, information: Floats) -> tuple[Floats, Floats, Floats]:
    """Each context's mean effects, and the shared and own parts of their covariance."""
    strengths, axes = np.linalg.eigh(information)
    strengths = strengths.clip(0)
    along = np.einsum("ckj,ck->cj", axes, scores)
    logs, means, shared, own = [], [], [], []
    for spread in SPREADS:
        shrink = 1 / (1 + spread**2 * strengths)
        borrowing = (axes * shrink[:, None]) @ axes.swapaxes(1, 2)
        precision = (borrowing @ information).sum(0) + PRIOR_CONVERSIONS * np.eye(scores.shape[1])
        covariance = np.linalg.inv(precision)
        overall = covariance @ np.einsum("ckj,cj->k", borrowing, scores)
        fit = (spread**2 * shrink * along**2 + np.log(shrink)).sum() + overall @ precision @ overall
        logs.append((fit - np.linalg.slogdet(precision)[1]) / 2)
        means.append(np.einsum("ckj,cj->ck", borrowing, overall + spread**2 * scores))
        shared.append(borrowing @ covariance @ borrowing)
        own.append(spread**2 * borrowing)
    chances = special.softmax(np.log(SPREAD_PRIOR) + logs)
    mean = np.tensordot(chances, means, 1)
    apart = np.array(means) - mean
    doubt = np.einsum("s,sck,scj->ckj", chances, apart, apart)
    return mean, np.tensordot(chances, shared, 1), np.tensordot(chances, own, 1) + doubt


def _independent(mean: Floats, covariance: Floats) -> Normal:
    """Only contrasts are known, so they are taken against the variant with the surest ones."""
    contrasts = _contrast_variances(covariance)
    least = np.where(np.eye(len(mean)), np.inf, contrasts).min(1).clip(1e-18) / 2
    anchor = int(np.argmin(contrasts.sum(1)))
    return Normal(mean, np.sqrt(separate_variances(covariance, least, anchor)))


def _favourite(merit: Floats, covariance: Floats, running: Mask) -> int | None:
    best = int(np.argmax(np.where(running, merit, -np.inf)))
    margin = FAVOURITE_Z * np.sqrt(_contrast_variances(covariance)[best].clip(0))
    return best if (merit[best] - merit >= margin)[running].all() else None


def _contrast_variances(covariance: Floats) -> Floats:
    return np.asarray(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance)
