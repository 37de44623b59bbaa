"""Seeded simulations of a policy against known rates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats.policies import Policy
from experiments.stats.posterior import Beta
from experiments.stats.sample import Floats, read_counts


@dataclass(frozen=True)
class Scenario:
    rates: ArrayLike
    """The true rates, one per variant; or several rows of them, which the runs take in turn."""
    visitors_per_update: int
    updates: int = 56
    levels: ArrayLike = 1.0
    """What all rates are multiplied by, in each update: a launch or a sale."""
    delay: float = 0.0
    """The mean number of updates before a conversion is seen."""

    def __post_init__(self) -> None:
        if (read_counts("rates", self.rates) > 1).any():
            raise ValueError("rates must be between 0 and 1")
        if self.visitors_per_update < 1 or self.updates < 1:
            raise ValueError("visitors_per_update and updates must be at least 1")
        if np.shape(self.levels) not in ((), (self.updates,)):
            raise ValueError("levels needs one number for each update")
        if not (self.delay >= 0 and (np.asarray(self.levels) >= 0).all()):
            raise ValueError("delay and levels must not be negative")

    def true_rates(self, run: int) -> Floats:
        """One row per update."""
        rows = np.atleast_2d(np.asarray(self.rates, dtype=float))
        levels = np.full(self.updates, self.levels)
        return np.asarray(np.minimum(np.outer(levels, rows[run % len(rows)]), 1))


@dataclass(frozen=True)
class Simulation:
    regret: Floats
    """By run and update: expected conversions lost so far against always showing the best."""
    traffic: Floats
    """By run, update and variant: the weights in force."""


@dataclass(frozen=True)
class Draw:
    """One visitor of textbook Thompson sampling."""

    posterior: Beta
    """Before this visitor."""
    samples: Floats
    chosen: int
    converted: bool


def simulate(scenario: Scenario, policy: Policy, *, runs: int = 20, seed: int = 0) -> Simulation:
    """Takes runs * updates calls of the policy, each a fraction of a millisecond."""
    if runs < 1:
        raise ValueError("runs must be at least 1")
    traffic = np.array(
        [[w for w, _, _ in play(scenario, policy, run, seed)] for run in range(runs)]
    )
    rates = np.array([scenario.true_rates(run) for run in range(runs)])
    lost = (traffic * (rates.max(2, keepdims=True) - rates)).sum(2)
    return Simulation(scenario.visitors_per_update * lost.cumsum(1), traffic)


def play(
    scenario: Scenario, policy: Policy, run: int = 0, seed: int = 0
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """After each update: its weights, and the visitors and conversions seen so far by period."""
    random = np.random.default_rng([seed, run])
    rates = scenario.true_rates(run)
    visitors, conversions = np.zeros((2, *rates.shape))
    pending = np.zeros(rates.shape, dtype=np.int64)
    for update, rate in enumerate(rates):
        weights = policy(visitors[:update], conversions[:update])
        visitors[update] = arrivals = random.multinomial(scenario.visitors_per_update, weights)
        pending[update] = random.binomial(arrivals, rate)
        seen = random.binomial(pending, 1 / (1 + scenario.delay)) if scenario.delay else pending
        conversions += seen
        pending -= seen
        yield weights, visitors[: update + 1], conversions[: update + 1].copy()


def thompson_draws(rates: ArrayLike, visitors: int, *, seed: int = 0) -> list[Draw]:
    """Textbook Thompson sampling one visitor at a time; more visitors extend the same story."""
    truth = Scenario(rates, 1, 1).true_rates(0)[0]
    random = np.random.default_rng(seed)
    a, b = np.ones((2, len(truth)))
    draws = []
    for _ in range(visitors):
        samples = random.beta(a, b)
        chosen = int(np.argmax(samples))
        converted = bool(random.random() < truth[chosen])
        draws.append(Draw(Beta(a.copy(), b.copy()), samples, chosen, converted))
        (a if converted else b)[chosen] += 1
    return draws
