import numpy as np

from experiments.stats import Scenario, play, sample_ratio, thompson_weights


def test_a_variant_with_no_visitors_raises_the_alarm():
    assert not sample_ratio([0, 500, 500]).ok
    assert sample_ratio([0, 500, 500], [0, 1, 1]).ok
    assert sample_ratio([0, 0, 0]).ok


def test_visitors_in_a_variant_with_no_weight_raise_the_alarm():
    assert not sample_ratio([5, 500], [0, 1]).ok


def test_each_period_is_held_to_its_own_weights():
    weights = [[95, 5], [20, 80]]
    assert sample_ratio([[9500, 500], [4000, 16_000]], weights).ok
    assert not sample_ratio([[9500, 450], [4000, 14_400]], weights).ok


def test_a_sound_bandit_passes_at_every_look():
    for run in range(10):
        weights = []
        for latest, visitors, _ in play(Scenario([0.05, 0.055, 0.06], 500), thompson_weights, run):
            weights.append(latest)
            assert sample_ratio(visitors, np.array(weights)).ok
