"""A/A tests read at every look. Calling a variant worse counts as a false winner too."""

from itertools import compress

import numpy as np

from benchmarks.statistics import traffic
from benchmarks.statistics.tables import share, table
from experiments.stats import Scenario, verdict
from experiments.stats.comparison import Comparison
from experiments.stats.sample import Sample

LOOKS = 200
SEGMENTS = (1000, 500, 300, 150, 50)


def least_z_squared(variants, tests=1):
    """E is at most exp(z²/2), so a look below this can skip the dearer full verdict."""
    return 2 * np.log(tests * (variants - 1) / 0.05)


def score_and_variance(visitors, conversions):
    """Each row's terms against the control, to rule out many looks at once."""
    size = visitors[:, :1] + visitors[:, 1:]
    rate = (conversions[:, :1] + conversions[:, 1:]) / size
    variance = visitors[:, :1] * visitors[:, 1:] * rate * (1 - rate) / (size - 1)
    return conversions[:, 1:] - visitors[:, 1:] * rate, variance


def any_verdict(data, tests=1):
    score, variance = (terms.cumsum(0) for terms in score_and_variance(**data))
    possible = score**2 >= least_z_squared(score.shape[1] + 1, tests) * variance
    return first_verdict(compress(traffic.looks(data), possible.any(1)), tests) is not None


def first_verdict(looks, tests=1):
    """The first look that shows a difference, and its sign; None if none does."""
    for index, look in enumerate(looks):
        sample = Sample.read(**look)
        if (Comparison.against(0, sample).z ** 2 >= least_z_squared(sample.variants, tests)).any():
            result = verdict(**look, tests=tests)
            if result.better.any() or result.worse.any():
                return index, 1 if result.better.any() else -1
    return None


def _counts(random, weights, rate, size, levels=1):
    return traffic.counts(random, weights, [rate] * weights.shape[1], size, levels)


def fixed(split, rate, size):
    weights = traffic.steady(split, LOOKS)
    return lambda random: any_verdict(_counts(random, weights, rate, size))


def edited_in_sale(random):
    weights = traffic.edited([95, 5], [5, 95], LOOKS)
    return any_verdict(_counts(random, weights, 0.03, 2000, traffic.sale(LOOKS)))


def bandit(**conditions):
    scenario = Scenario([0.05] * 3, 2000, LOOKS, **conditions)
    return lambda random: first_verdict(traffic.bandit_looks(random, scenario))


def revenue(split):
    def run(random):
        data = _counts(random, traffic.steady(split, LOOKS), 0.03, 2000)
        return first_verdict(traffic.revenue_looks(random, data, range(1, LOOKS + 1)))

    return run


def segments(random):
    weights = traffic.steady([1, 1], LOOKS)
    return any(
        any_verdict(_counts(random, weights, 0.05, size), tests=len(SEGMENTS)) for size in SEGMENTS
    )


CASES = {
    "2 variants": (fixed([1, 1], 0.05, 2000), 1000),
    "10 variants": (fixed([1] * 10, 0.05, 10_000), 1000),
    "95/5": (fixed([95, 5], 0.05, 2000), 1000),
    "a rate of 0.2%": (fixed([1, 1], 0.002, 2000), 1000),
    "95/5 at a rate of 0.2%": (fixed([95, 5], 0.002, 2000), 1000),
    "95/5 edited to 5/95 during a sale": (edited_in_sale, 1000),
    "a bandit with drift": (bandit(levels=traffic.launch(LOOKS)), 200),
    "a bandit with delay": (bandit(delay=8), 200),
    "long-tailed revenue": (revenue([1, 1]), 300),
    "long-tailed revenue at 95/5": (revenue([95, 5]), 300),
    "5 segments": (segments, 1000),
}


def outcomes(name, *, runs, seed):
    random = np.random.default_rng([seed, list(CASES).index(name)])
    return np.array([bool(CASES[name][0](random)) for _ in range(runs)])


def false_winner_table(seed):
    rows = [[n, runs, share(outcomes(n, runs=runs, seed=seed))] for n, (_, runs) in CASES.items()]
    return table([f"A/A test, {LOOKS} looks", "Runs", "False winners"], rows)
