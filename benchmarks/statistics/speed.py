"""Visitors to a verdict, and the time to compute a report, beside gbstats."""

import itertools
import time
import timeit

import numpy as np

from benchmarks.statistics import traffic
from benchmarks.statistics.false_winners import first_verdict, least_z_squared, score_and_variance
from benchmarks.statistics.growthbook import gbstats
from benchmarks.statistics.tables import mean, show_ratio, table
from experiments.stats import sample_ratio, summarize, thompson_weights, verdict

LOOKS = 200
RUNS = 200


def growing_totals(random, rate, lift, runs):
    """Totals by run, look and variant, far enough that both tests all but always end."""
    step = int(160 / (rate * lift**2) / LOOKS)
    conversions = random.binomial(step, [rate, rate * (1 + lift)], (runs, LOOKS, 2)).cumsum(1)
    return np.broadcast_to(step * np.arange(1, LOOKS + 1)[:, None], conversions.shape), conversions


def our_verdicts(visitors, conversions):
    return [_our_verdict(*run) for run in zip(visitors, conversions, strict=True)]


def _our_verdict(visitors, conversions):
    score, variance = score_and_variance(visitors, conversions)
    possible = np.flatnonzero(score**2 >= least_z_squared(2) * variance)
    found = first_verdict(
        {"visitors": visitors[i], "conversions": conversions[i]} for i in possible
    )
    return found and (possible[found[0]], found[1])


def visitors_used(verdicts, visitors):
    """A run with no verdict, or the wrong one, costs all of its visitors."""
    ends = [found[0] if found and found[1] > 0 else -1 for found in verdicts]
    return visitors[0].sum(1)[ends]


def visitors_table(seed):
    random = np.random.default_rng(seed)
    rows, pairs = [], []
    for rate, lift in itertools.product([0.01, 0.02, 0.05], [0.03, 0.05, 0.10]):
        visitors, conversions = growing_totals(random, rate, lift, RUNS)
        ours = visitors_used(our_verdicts(visitors, conversions), visitors)
        found = gbstats("first_verdicts", np.stack([visitors, conversions], axis=-1))
        theirs = visitors_used(found, visitors)
        pairs.append((ours, theirs))
        means = mean(ours / 1000), mean(theirs / 1000)
        rows.append([f"{rate:.0%}", f"{lift:.0%}", *means, show_ratio(pairs[-1:])])
    rows.append(["Geometric mean", "", "", "", f"**{show_ratio(pairs)}**"])
    return table(["Rate", "Lift", "Liftwise, thousands", "gbstats, thousands", "Ratio"], rows)


def report_table(seed, repeats=50):
    random = np.random.default_rng(seed)
    splits = {
        "never changed": traffic.steady([1] * 10, 500),
        "changed every period": random.dirichlet([2] * 10, 500),
    }
    rows = []
    for name, weights in splits.items():
        data = traffic.counts(random, weights, np.linspace(0.05, 0.051, 10), 2000)

        def report(data=data, weights=weights):
            summarize(**data), verdict(**data), thompson_weights(**data)
            sample_ratio(data["visitors"], weights)

        ours = np.median(timeit.repeat(report, timer=time.process_time, number=1, repeat=repeats))
        totals = np.column_stack([data["visitors"].sum(0), data["conversions"].sum(0)])
        theirs = gbstats("report_seconds", totals, repeats)
        rows.append([name, f"{ours * 1e3:.1f}", f"{theirs * 1e3:.1f}", f"{ours / theirs:.2f}"])
    return table(["Weights", "Liftwise, ms", "gbstats, ms", "Ratio"], rows)
