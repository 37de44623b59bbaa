import numpy as np
import pytest

from benchmarks.statistics.speed import our_verdicts
from experiments.stats import classical_sample_size, classical_verdict, plan


def test_the_planned_visitors_bring_a_verdict_four_times_in_five():
    step = plan(0.05, 0.1, daily_visitors=1000).visitors // 2 // 50
    conversions = np.random.default_rng(0).binomial(step, [0.05, 0.055], (300, 50, 2)).cumsum(1)
    visitors = np.broadcast_to(step * np.arange(1, 51)[:, None], conversions.shape)
    assert np.mean([bool(v) for v in our_verdicts(visitors, conversions)]) == pytest.approx(
        0.8, abs=0.06
    )


def test_the_classical_sample_size_has_its_power():
    size = classical_sample_size(0.05, 0.2, variants=3)
    runs = np.random.default_rng(0).binomial(size // 3, [0.05, 0.06, 0.05], (1000, 3))
    found = [classical_verdict([size // 3] * 3, c, planned_visitors=size).better[1] for c in runs]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)


def test_the_sample_size_for_values_is_the_textbooks():
    per_variant = 2 * ((1.959964 + 0.841621) * 10 / 0.1) ** 2
    assert classical_sample_size(2, 0.05, deviation=10) == pytest.approx(2 * per_variant, abs=3)


def test_a_bandit_suits_when_proof_would_come_too_late():
    assert plan(0.05, 0.1, daily_visitors=500).bandit_suits
    assert not plan(0.05, 0.1, daily_visitors=20_000).bandit_suits
    assert plan(0.05, 0.1, daily_visitors=20_000, days_available=2).bandit_suits
