"""Every policy on one scenario, averaged over runs: what the simulator shows."""

from dataclasses import dataclass

import numpy as np

from experiments.stats.policies import POLICIES
from experiments.stats.sample import Floats
from experiments.stats.simulation import Scenario, simulate


@dataclass(frozen=True)
class Standing:
    policy: str
    regret: Floats
    """By update: conversions lost so far."""
    regret_error: float | None
    """The standard error of the last regret. One run has none."""
    traffic: Floats
    """By update and variant."""
    traffic_to_best: Floats
    """By update."""


def race(scenario: Scenario, *, runs: int, seed: int = 0) -> list[Standing]:
    """For a scenario with one row of rates."""
    rates = np.asarray(scenario.rates)
    standings = []
    for name, policy in POLICIES.items():
        result = simulate(scenario, policy, runs=runs, seed=seed)
        error = float(result.regret[:, -1].std(ddof=1) / np.sqrt(runs)) if runs > 1 else None
        traffic = result.traffic.mean(0)
        to_best = traffic[:, rates == rates.max()].sum(1)
        standings.append(Standing(name, result.regret.mean(0), error, traffic, to_best))
    return standings
