"""Small versions of `python -m benchmarks.statistics`. Seeded, so they cannot be flaky."""

import numpy as np
import pytest

from benchmarks.statistics import coverage, false_winners, regret, replays, scenarios, speed
from benchmarks.statistics.data import DATA
from benchmarks.statistics.growthbook import bandit_rule
from benchmarks.statistics.tables import ratio
from experiments.stats import POLICIES, thompson_weights, verdict

needs_data = pytest.mark.skipif(not DATA.exists(), reason=f"no public data sets in {DATA}")


@pytest.mark.parametrize("chosen", [scenarios.tuning, scenarios.held_out])
def test_the_bandit_loses_far_less_than_growthbooks(chosen):
    pairs = [
        [regret.regrets(s, policy, runs=15, seed=0) for policy in (thompson_weights, bandit_rule)]
        for s in chosen(0).values()
    ]
    assert ratio(pairs)[0] < 0.6


def test_low_traffic_starves_the_better_variant_no_more_than_textbook_thompson():
    ours, textbook = (
        regret.starved(POLICIES[name], 56, runs=100, seed=0).sum()
        for name in ("Liftwise", "Textbook Thompson")
    )
    assert ours <= textbook


def test_false_winners_are_rare():
    found = np.array([false_winners.outcomes(n, runs=12, seed=0) for n in false_winners.CASES])
    assert found.mean() <= 0.05
    assert found.sum(1).max() <= 2


def test_intervals_cover_the_true_lift():
    covered = np.array([coverage.outcomes(n, runs=60, seed=0) for n in coverage.CASES])
    assert covered.mean() >= 0.93
    assert covered.mean(1).min() >= 0.85


def test_a_verdict_takes_fewer_visitors_than_gbstats_formula():
    visitors, conversions = speed.growing_totals(np.random.default_rng(0), 0.02, 0.05, runs=60)
    ours = speed.visitors_used(speed.our_verdicts(visitors, conversions), visitors)
    # gbstats 0.8.0: a normal mixture tuned for 5,000 visitors, on the delta method's lift.
    (a, b), n = np.moveaxis(conversions / visitors, -1, 0), visitors[..., 0]
    z_squared = (b / a - 1) ** 2 * n / (b * (1 - b) / a**2 + (1 - a) * b**2 / a**3)
    r = 2 * n * (2 * np.log(20) + np.log(2 * np.log(20) + 1)) / 5000
    crossed = z_squared * r / (1 + r) - np.log(1 + r) > 2 * np.log(20)
    assert ours.mean() <= 0.8 * visitors[0].sum(1)[crossed.argmax(1)].mean()


@needs_data
def test_the_sample_ratio_check_finds_upworthys_fault():
    assert np.mean(replays.flagged(in_fault=True)) >= 0.5
    assert np.mean(replays.flagged(in_fault=False)) <= 0.01


@needs_data
def test_every_asos_series_with_a_variance_ends_in_a_p_value():
    series, skipped = zip(*replays.asos_series(), strict=True)
    p = np.array([verdict(**replays.as_arguments(s[-1])).p_value[1] for s in series if s])
    assert sum(skipped) >= 779
    assert np.isfinite(p).all()
    assert 0.05 < (p < 0.05).mean() < 0.5
