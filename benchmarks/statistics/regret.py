"""Conversions lost against always showing the best variant, and starvation at low traffic."""

from functools import partial

import numpy as np

from benchmarks.statistics import scenarios
from benchmarks.statistics.data import DATA
from benchmarks.statistics.growthbook import bandit_rule
from benchmarks.statistics.tables import mean, share, show_ratio, table
from experiments.stats import POLICIES, Controls, Scenario, simulate, thompson_weights

RUNS = 400
BASELINE = "GrowthBook's rule"


def bandit_rule_with_our_floor(visitors, conversions):
    return bandit_rule(visitors, conversions, Controls().floors([True] * visitors.shape[1])[0])


COMPARED = {
    "Even split": POLICIES["Even split"],
    BASELINE: bandit_rule,
    "The same with our floor": bandit_rule_with_our_floor,
    "Textbook Thompson": POLICIES["Textbook Thompson"],
    "Liftwise with a 1% floor": partial(thompson_weights, controls=Controls(floor=0.01)),
    "Liftwise": POLICIES["Liftwise"],
}


def regrets(scenario, policy, *, runs, seed):
    """One figure per run; a list of scenarios gives one run of each."""
    if isinstance(scenario, list):
        return np.hstack(
            [regrets(s, policy, runs=1, seed=seed + i) for i, s in enumerate(scenario)]
        )
    return simulate(scenario, policy, runs=runs, seed=seed).regret[:, -1]


def starved(policy, updates, *, runs, seed):
    """Whether each run of 5% against 6% ends with the better variant under 5% of traffic."""
    scenario = Scenario([0.05, 0.06], visitors_per_update=20, updates=updates)
    return simulate(scenario, policy, runs=runs, seed=seed).traffic[:, -1, 1] < 0.05


def tuning_table(seed):
    chosen = scenarios.tuning(seed)
    if DATA.exists():
        chosen["Upworthy"] = scenarios.headlines(seed, RUNS)
    return _regret_table(chosen, COMPARED, seed)


def held_out_table(seed):
    policies = {name: rule for name, rule in COMPARED.items() if "floor" not in name}
    return _regret_table(scenarios.held_out(seed), policies, seed)


def starvation_table(seed):
    names = ["Textbook Thompson", "Liftwise"]
    rows = [
        [
            updates,
            runs,
            *(share(starved(POLICIES[n], updates, runs=runs, seed=seed)) for n in names),
        ]
        for updates, runs in [(56, 1000), (250, 500)]
    ]
    return table(["Updates of 20 visitors", "Runs", *names], rows)


def _regret_table(chosen, policies, seed):
    rows, results = [], []
    for index, (name, scenario) in enumerate(chosen.items()):
        run = partial(regrets, scenario, runs=RUNS, seed=seed + 1000 * index)
        lost = {label: run(policy) for label, policy in policies.items()}
        results.append(lost)
        rows.append(
            [name, *map(mean, lost.values()), show_ratio([(lost["Liftwise"], lost[BASELINE])])]
        )
    overall = [show_ratio([(lost[p], lost[BASELINE]) for lost in results]) for p in policies]
    rows.append(["Geometric mean of ratios", *overall, f"**{overall[-1]}**"])
    return table(["Scenario", *policies, "Liftwise / GrowthBook"], rows)
