"""Ranking by Thompson sampling, allowing for position.

An item's chance of converting in a position is its own strength times that position's rate: the
position-based model (Craswell et al. 2008). Conversions are Poisson and strengths have a gamma
prior with a mean of 1, so strengths integrate out. The positions' rates and the prior's shape
maximise what remains. That likelihood does not depend on how the lists were chosen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from experiments.stats.sample import Floats

USUAL_RATE = 0.02
USUAL_SHAPE = 3.0
SHAPES = USUAL_SHAPE * np.exp(np.linspace(-3, 4, 29))
# How many conversions the guess that attention falls with the root of the position is worth.
GUESS_CONVERSIONS = 1.0
# Draws come from a posterior with this many times the evidence (Chapelle and Li 2011).
SHARPNESS = 2.0
DRAWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Fit:
    """Each item's rate is gamma distributed, as it would be in the first position."""

    shape: Floats
    mean: Floats
    interval: Floats
    """95%, one row per item. It includes the doubt about the positions' effects."""
    prior_shape: float
    prior_mean: float
    """What a new item starts from."""
    attention: Floats
    """Each position's rate, relative to the first one's."""


def fit(impressions: ArrayLike, conversions: ArrayLike) -> Fit:
    """Both tables have one row per item and one column per position."""
    shown, converted = np.asarray(impressions, float), np.asarray(conversions, float)
    if shown.ndim != 2 or shown.shape != converted.shape or not shown.shape[1]:
        raise ValueError("impressions and conversions must be tables of items by positions")
    if not ((converted >= 0) & (converted <= shown) & np.isfinite(shown)).all():
        raise ValueError("conversions must be between 0 and the impressions")
    decay = np.arange(1, shown.shape[1] + 1) ** -0.5
    guess = decay * (converted.sum() + 1) / (shown.sum(0) @ decay + 1 / USUAL_RATE)
    by_item, by_position = converted.sum(1), converted.sum(0)
    rates, prior = guess, USUAL_SHAPE
    for _ in range(30):
        step, covariance = _newton(shown * rates, by_item, by_position, prior, rates / guess)
        rates = rates * np.exp(step / max(1.0, np.abs(step).max()))
        if np.abs(step).max() < 1e-4:
            prior, before = _likeliest_shape(by_item, shown @ rates), prior
            if prior == before:
                break
    evidence = prior + shown @ rates
    shape = prior + by_item
    mean = rates[0] * shape / evidence
    slopes = np.eye(len(rates))[0] - shown * rates / evidence[:, None]
    widened = 1 / (1 / shape + ((slopes @ covariance) * slopes).sum(1))
    interval = special.gammaincinv(widened[:, None], [0.025, 0.975]) * (mean / widened)[:, None]
    return Fit(shape, mean, np.minimum(interval, 1), prior, float(rates[0]), rates / rates[0])


class Sampler:
    """Draws lists from the items' posteriors."""

    def __init__(self, shape: ArrayLike, mean: ArrayLike, sharpness: float = SHARPNESS) -> None:
        self._shape = np.asarray(shape, float) * sharpness
        self._scale = np.asarray(mean, float) / self._shape

    def lists(self, number: int, length: int, random: np.random.Generator) -> list[list[int]]:
        """The best items of `number` independent draws, each best first."""
        items = len(self._shape)
        step = max(DRAWS_AT_ONCE // max(items, 1), 1)
        lists: list[list[int]] = []
        for done in range(0, number, step):
            draws = random.standard_gamma(self._shape, (min(step, number - done), items))
            lists += top(draws * self._scale, length).tolist()
        return lists


def top(scores: Floats, length: int) -> NDArray[np.intp]:
    """For each row, the columns of its highest scores, highest first."""
    if length >= scores.shape[1]:
        return np.argsort(-scores)
    best = np.argpartition(scores, -length)[:, -length:]
    rows = np.arange(len(scores))[:, None]
    return best[rows, np.argsort(-scores[rows, best])]


def _newton(
    expected: Floats, by_item: Floats, by_position: Floats, prior: float, over_guess: Floats
) -> tuple[Floats, Floats]:
    """A step for the logarithms of the positions' rates, and their covariance."""
    evidence = prior + expected.sum(1)
    strength = (prior + by_item) / evidence
    fitted = strength @ expected + GUESS_CONVERSIONS * over_guess
    information = np.diag(fitted) - (expected.T * (strength / evidence)) @ expected
    covariance = np.linalg.inv(information)
    return covariance @ (by_position + GUESS_CONVERSIONS - fitted), covariance


def _likeliest_shape(conversions: Floats, expected: Floats) -> float:
    """By the negative binomial likelihood, with a weak pull towards the usual shape."""
    seen = expected > 0
    shapes, converted, expected = SHAPES[:, None], conversions[seen], expected[seen]
    likelihood = (
        special.gammaln(shapes + converted)
        - special.gammaln(shapes)
        + shapes * np.log(shapes)
        - (shapes + converted) * np.log(shapes + expected)
    ).sum(1)
    return float(SHAPES[np.argmax(likelihood - np.log(SHAPES / USUAL_SHAPE) ** 2 / 2)])
