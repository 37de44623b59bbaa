"""How often the lift's 95% interval holds the true lift, which is 10% for the last variant."""

import numpy as np

from benchmarks.statistics import traffic
from benchmarks.statistics.tables import share, table
from experiments.stats import Scenario, summarize

PERIODS = 30
LIFT = 0.1
EVEN = traffic.steady([1, 1], PERIODS)
EDITED = traffic.edited([95, 5], [5, 95], PERIODS)
SALE = traffic.sale(PERIODS)


def rates(base, variants=2):
    return [base] * (variants - 1) + [base * (1 + LIFT)]


def fixed(weights, base, size, levels=1):
    return lambda random: traffic.counts(
        random, weights, rates(base, weights.shape[1]), size, levels
    )


def revenue(weights):
    def run(random):
        data = traffic.counts(random, weights, rates(0.03), 4000, SALE)
        return next(traffic.revenue_looks(random, data, [PERIODS]))

    return run


def bandit(**conditions):
    scenario = Scenario(rates(0.05, 3), 2000, PERIODS, **conditions)
    return lambda random: list(traffic.bandit_looks(random, scenario))[-1]


CASES = {
    "an even split": (fixed(EVEN, 0.05, 2000), 2000),
    "about 15 conversions a variant": (fixed(EVEN, 0.01, 100), 2000),
    "95/5 edited to 5/95 during a sale": (fixed(EDITED, 0.03, 2000, SALE), 2000),
    "a variant added during a sale": (
        fixed(traffic.edited([1, 1, 0], [1, 1, 1], PERIODS), 0.03, 2000, SALE),
        2000,
    ),
    "a bandit with drift": (bandit(levels=traffic.launch(PERIODS)), 1000),
    "a bandit with delay": (bandit(delay=8), 1000),
    "long-tailed revenue": (revenue(EVEN), 2000),
    "long-tailed revenue, edited during a sale": (revenue(EDITED), 2000),
    "CUPED": (lambda random: traffic.with_history(random, EVEN, rates(0.03), 2000), 2000),
}


def outcomes(name, *, runs, seed):
    random = np.random.default_rng([seed, list(CASES).index(name)])
    low, high = np.array(
        [summarize(**CASES[name][0](random)).lift_interval[-1] for _ in range(runs)]
    ).T
    return (low <= LIFT) & (high >= LIFT)


def coverage_table(seed):
    rows = [[n, runs, share(outcomes(n, runs=runs, seed=seed))] for n, (_, runs) in CASES.items()]
    return table(["Experiment", "Runs", "Coverage"], rows)
