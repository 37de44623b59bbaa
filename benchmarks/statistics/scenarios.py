"""Bandit scenarios. The bandit's constants are tuned on `tuning` and never on `held_out`."""

import numpy as np

from benchmarks.statistics.data import upworthy
from experiments.stats import Scenario

UPDATES = np.arange(56)
RUNS = 2000


def tuning(seed: int) -> dict[str, Scenario]:
    random = np.random.default_rng([seed, 1])

    def rates(variants, base, spread):
        return base * np.exp(spread * random.standard_normal((RUNS, variants)))

    launch = 0.4 + 1.6 * np.exp(-UPDATES / 8)
    sale = np.where((UPDATES >= 16) & (UPDATES <= 27), 2.5, 1)
    return {
        "two": Scenario(rates(2, 0.05, 0.15), 2000),
        "three": Scenario(rates(3, 0.05, 0.15), 2000),
        "five": Scenario(rates(5, 0.03, 0.20), 2000),
        "ten": Scenario(rates(10, 0.02, 0.25), 4000),
        "launch": Scenario(rates(4, 0.05, 0.15), 2000, levels=launch),
        "sale": Scenario(rates(4, 0.03, 0.15), 2000, levels=sale),
        "late": Scenario(rates(4, 0.05, 0.15), 2000, delay=8),
    }


def headlines(seed: int, tests: int) -> list[Scenario]:
    """Real Upworthy tests from outside the caching fault, at their observed rates."""
    sound = [test for test in upworthy() if not test.in_fault]
    chosen = np.random.default_rng([seed, 2]).permutation(len(sound))[:tests]
    return [Scenario(sound[i].clicks / sound[i].impressions, 2000) for i in chosen]


def held_out(seed: int) -> dict[str, Scenario]:
    random = np.random.default_rng([seed, 3])

    def rates(variants, base, spread):
        return base * np.exp(spread * random.standard_normal((RUNS, variants)))

    one_better = random.permuted(np.tile([0.04] * 5 + [0.05], (RUNS, 1)), axis=1)
    one_broken = rates(4, 0.06, 0.1) * random.permuted(np.tile([1, 1, 1, 0.2], (RUNS, 1)), axis=1)
    weekends = np.where(np.arange(84) % 7 >= 5, 1.8, 1)
    return {
        "email opens": Scenario(random.uniform(0.18, 0.30, (RUNS, 4)), 1500, updates=20),
        "rare purchases": Scenario(rates(3, 0.004, 0.3), 5000),
        "twenty variants": Scenario(rates(20, 0.03, 0.2), 6000, updates=40),
        "one better of six": Scenario(one_better, 2500),
        "one broken of four": Scenario(one_broken, 1000),
        "small lifts": Scenario(rates(3, 0.10, 0.04), 10_000),
        "small shop": Scenario(rates(3, 0.04, 0.25), 200, updates=90),
        "weekends and delay": Scenario(rates(5, 0.03, 0.2), 1500, 84, weekends, delay=3),
    }
