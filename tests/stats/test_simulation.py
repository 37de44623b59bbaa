import numpy as np
import pytest

from experiments.stats import POLICIES, Scenario, play, simulate, thompson_draws

SCENARIO = Scenario([0.04, 0.06], visitors_per_update=1000, updates=20)


def test_an_even_split_loses_half_the_difference():
    regret = simulate(SCENARIO, POLICIES["Even split"], runs=1).regret[0]
    assert regret == pytest.approx(10 * np.arange(1, 21))


@pytest.mark.parametrize("name", [name for name in POLICIES if name != "Even split"])
def test_every_other_policy_finds_the_better_variant(name):
    assert simulate(SCENARIO, POLICIES[name], runs=10).regret[:, -1].mean() < 70


def test_a_seed_fixes_the_result():
    a, b, c = (simulate(SCENARIO, POLICIES["Liftwise"], runs=2, seed=s).regret for s in (1, 1, 2))
    assert (a == b).all()
    assert (a != c).any()


def test_late_conversions_join_the_period_of_their_visitors():
    looks = play(Scenario([0.5, 0.5], 100_000, updates=40, delay=3), POLICIES["Even split"])
    first_period = [conversions[0].sum() for _, _, conversions in looks]
    assert (first_period[0], first_period[-1]) == pytest.approx((12_500, 50_000), rel=0.03)


def test_each_draw_shows_the_highest_sample_and_learns_from_it():
    *draws, last = thompson_draws([0.1, 0.6], 200)
    assert all(draw.chosen == draw.samples.argmax() for draw in draws)
    assert last.posterior.a.sum() - 2 == sum(draw.converted for draw in draws)
    assert sum(draw.chosen for draw in draws) > 170
