import numpy as np
import pytest

from experiments.stats import (
    Controls,
    Prior,
    Scenario,
    Values,
    breaches,
    choose_cap,
    gain_over_even_split,
    graduation_candidate,
    play,
    summarize,
    thompson_weights,
)
from experiments.stats.controls import FLOOR, FLOORS_IN_ALL
from experiments.stats.graduation import gain_at_means

CLEAR = [1000, 1000, 1000], [250, 333, 500]


def test_every_variant_keeps_its_floor_exactly():
    assert thompson_weights(*CLEAR) == pytest.approx([FLOOR, FLOOR, 1 - 2 * FLOOR], abs=1e-12)
    weights = thompson_weights(*CLEAR, controls=Controls(floor=[0.2, 0.05, 0.1]))
    assert weights == pytest.approx([0.2, 0.05, 0.75], abs=1e-12)


def test_the_default_floors_of_many_variants_stay_small_in_all():
    assert thompson_weights([1e4] * 100, [100] * 99 + [900])[-1] > 1 - FLOORS_IN_ALL


def test_traffic_goes_to_the_lowest_where_lower_is_better():
    assert thompson_weights(*CLEAR, lower_is_better=True)[0] > 0.99


def test_weights_are_even_until_every_variant_has_warmed_up():
    assert thompson_weights([99, 120, 120], [1, 5, 60]) == pytest.approx([1 / 3] * 3)
    assert thompson_weights([100, 120, 120], [1, 5, 60])[2] > 0.9
    assert thompson_weights(*CLEAR, controls=Controls(warm_up=5000)) == pytest.approx([1 / 3] * 3)


def test_a_late_variant_starts_at_an_even_share_while_the_others_keep_their_order():
    weights = thompson_weights([1e4, 1e4, 0], [500, 700, 0])
    assert weights == pytest.approx([FLOOR, 2 / 3 - FLOOR, 1 / 3], abs=1e-6)


def test_a_retired_variant_gets_nothing_and_a_blocked_one_its_floor():
    assert thompson_weights(*CLEAR, active=[1, 1, 0]) == pytest.approx(
        [FLOOR, 1 - FLOOR, 0], abs=1e-6
    )
    assert thompson_weights(*CLEAR, blocked=[0, 0, 1])[2] == FLOOR
    assert thompson_weights(*CLEAR, blocked=[1, 1, 1]) == pytest.approx(thompson_weights(*CLEAR))


def test_a_constraint_is_broken_only_on_clear_evidence():
    assert breaches([1e4, 1e4, 20, 0], [90, 55, 1, 0], 0.005).tolist() == [1, 0, 0, 0]
    assert breaches([1e4, 1e4], [900, 1100], 0.1, at_least=True).tolist() == [1, 0]


def test_a_ramp_limits_each_move_but_not_a_retirement():
    ramp = {"controls": Controls(ramp=0.1), "previous": [0.4, 0.4, 0.2]}
    assert thompson_weights(*CLEAR, **ramp) == pytest.approx([0.35, 0.35, 0.3])
    assert thompson_weights(*CLEAR, **ramp, active=[1, 1, 0]) == pytest.approx([0.4, 0.6, 0])


def test_history_steers_at_first_and_data_overrules_it():
    controls = Controls(prior=Prior(mean=[0.07, 0.05], visitors=2000))
    assert thompson_weights([0, 0], [0, 0], controls=controls)[0] > 0.9
    assert thompson_weights([2e4, 2e4], [1000, 1400], controls=controls)[1] > 0.9


def test_forgetting_follows_a_change_of_leader():
    counts = np.full((40, 2), 1000), [[70, 50]] * 30 + [[50, 70]] * 10
    assert thompson_weights(*counts)[0] > 0.9
    forgetful = Controls(half_life=4)
    assert thompson_weights(*counts, controls=forgetful, ages=np.arange(40)[::-1])[1] > 0.9


def test_the_variant_that_had_the_sale_is_not_favoured():
    weights = thompson_weights([[19e3, 1e3], [1e3, 19e3]], [[380, 20], [60, 1140]])
    assert weights == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("totals", [[9000, 14_000], [-14_000, -9000]])
def test_a_value_bandit_follows_the_value_and_not_the_conversions(totals):
    assert thompson_weights([1e4] * 2, [400, 300], values=Values(totals, [9e5, 9e5]))[1] > 0.95


@pytest.mark.parametrize("orders", [0, 1, 3, 30, 300])
def test_one_enormous_order_does_not_steer(orders):
    usual = np.linspace(20, 80, orders)
    cap = choose_cap([*usual, *usual, 1e7])
    control, other = np.minimum(usual, cap), np.minimum([*usual, 1e7], cap)
    values = Values([control.sum(), other.sum()], [control @ control, other @ other])
    assert thompson_weights([1e4] * 2, [orders, orders + 1], values=values)[1] < 0.65


def test_the_cap_is_the_99th_percentile_and_moves_only_when_it_matters():
    totals = np.arange(1, 1001)
    assert choose_cap(totals) == choose_cap(-totals) == choose_cap(totals, current=500) == 990
    assert choose_cap(totals, current=900) == 900
    assert choose_cap([]) is None


def test_only_a_clear_leader_is_a_candidate_to_graduate():
    assert graduation_candidate(summarize([1e4] * 2, [500, 600])) == 1
    assert graduation_candidate(summarize([1e4] * 2, [500, 530])) is None
    assert graduation_candidate(summarize([20, 20], [1, 15])) is None


def test_the_gain_is_the_traffic_moved_times_the_difference():
    visitors = np.array([[5e4, 5e4], [1e4, 9e4]])
    summary = summarize(visitors, visitors * [0.05, 0.06])
    assert gain_over_even_split(visitors, summary) == pytest.approx(400, rel=0.05)
    assert gain_over_even_split([0, 0], summarize([0, 0], [0, 0])) == 0


def test_luck_between_identical_variants_is_mostly_not_called_a_gain():
    raw = claimed = 0
    for run in range(20):
        *_, (_, visitors, conversions) = play(Scenario([0.04] * 4, 1000, 20), thompson_weights, run)
        summary = summarize(visitors, conversions)
        raw += gain_at_means(visitors, summary.mean)
        claimed += gain_over_even_split(visitors, summary)
    assert abs(claimed) < raw / 2
