import numpy as np
import pytest
from scipy import integrate, stats

from experiments.stats import State, Values, classical_verdict, verdict
from experiments.stats.sequential import LIFTS


@pytest.mark.parametrize(
    ("visitors", "conversions", "state", "winner", "beats_all", "settled"),
    [
        ([0, 0], [0, 0], State.COLLECTING, None, False, False),
        ([1, 1], [0, 1], State.COLLECTING, None, False, False),
        ([800, 800], [40, 56], State.COLLECTING, None, False, False),
        ([2e4] * 2, [1000, 1200], State.WINNER, 1, True, True),
        ([2e4] * 3, [1000, 1200, 1220], State.WINNER, 2, False, True),
        ([2e4] * 3, [1000, 1500, 1220], State.WINNER, 1, True, True),
        ([2000, 2000], [40, 0], State.WORSE, None, False, True),
        ([2e4] * 3, [1000, 700, 1010], State.WORSE, None, False, False),
        ([1e7] * 2, [500_000, 500_500], State.NEGLIGIBLE, None, False, True),
    ],
)
def test_states(visitors, conversions, state, winner, beats_all, settled):
    result = verdict(visitors, conversions)
    assert (result.state, result.winner) == (state, winner)
    assert (result.beats_all, result.settled) == (beats_all, settled)


def test_the_p_value_is_one_over_the_likelihood_ratio_averaged_over_lifts():
    z = np.sqrt(stats.chi2_contingency([[1000, 19_000], [1150, 18_850]], correction=False)[0])
    error = np.sqrt(2 * (1 - 0.05375) / (0.05375 * 20_000))

    def weighted_ratio(lift):
        prior = sum(w * stats.norm.pdf([lift, -lift], c, d).mean() for w, c, d in LIFTS)
        return prior * stats.norm.pdf(z - lift / error) / stats.norm.pdf(z)

    evidence = integrate.quad(weighted_ratio, -1, 1, points=[0, 0.14])[0]
    assert verdict([2e4] * 2, [1000, 1150]).p_value[1] == pytest.approx(1 / evidence, rel=1e-3)


def test_more_variants_and_more_segments_raise_the_p_value():
    alone = verdict([2e4] * 2, [1000, 1200]).p_value[1]
    assert verdict([2e4] * 4, [1000, 1200, 990, 1000], tests=5).p_value[1] == pytest.approx(
        15 * alone
    )


def test_the_bounds_leave_zero_exactly_when_there_is_a_winner():
    results = [verdict([2e4] * 2, [1000, c]) for c in range(1120, 1170)]
    assert {r.state for r in results} == {State.COLLECTING, State.WINNER}
    assert all((r.lift_bounds[1][0] > 0) == (r.state is State.WINNER) for r in results)


def test_a_rise_harms_a_guardrail_where_lower_is_better():
    assert verdict([2e4] * 2, [100, 200], lower_is_better=True).worse.tolist() == [False, True]
    assert verdict([2e4] * 2, [200, 100], lower_is_better=True).winner == 1


def test_a_retired_variant_does_not_set_the_state():
    result = verdict([2e4] * 3, [1000, 1500, 1010], active=[True, False, True])
    assert result.better[1]
    assert result.state is State.COLLECTING


def test_a_sale_after_an_edit_makes_no_winner():
    visitors, conversions = np.array([[19e3, 1e3], [1e3, 19e3]]), np.array([[380, 20], [60, 1140]])
    assert verdict(visitors.sum(0), conversions.sum(0)).winner == 1
    assert verdict(visitors, conversions).p_value[1] == 1


@pytest.mark.parametrize("visitors", [[1e4, 1e4], [99e3, 1e3]])
def test_one_enormous_order_wins_nothing_even_uncapped(visitors):
    converters = np.multiply(visitors, 0.03)
    values = Values(converters * 50 + [0, 1e7], converters * 2500 + [0, 1e14])
    assert verdict(visitors, converters, values=values).p_value[1] > 0.5


def test_a_reward_that_crosses_zero_can_win():
    values = Values([-300, 300], [2000, 2000])
    assert verdict([5000] * 2, [1000] * 2, values=values).winner == 1


def test_the_visitors_needed_are_about_what_a_steady_lift_takes():
    visitors, conversions = np.array([2e4, 2e4]), np.array([1000, 1090])
    growth = verdict(visitors, conversions).visitors_needed / visitors.sum()
    assert not verdict(visitors * (1 + growth / 2), conversions * (1 + growth / 2)).settled
    assert verdict(visitors * (1 + growth * 1.5), conversions * (1 + growth * 1.5)).settled
    assert verdict([30, 30], [1, 2]).visitors_needed is None


def test_a_classical_test_says_nothing_before_its_end():
    assert classical_verdict([2e4] * 2, [1000, 2000], planned_visitors=40_001) is None


def test_a_classical_test_is_pearsons_with_bonferronis_correction():
    pearson = stats.chi2_contingency([[1000, 19_000], [1095, 18_905]], correction=False).pvalue
    two = classical_verdict([2e4] * 2, [1000, 1095], planned_visitors=40_000)
    three = classical_verdict([2e4] * 3, [1000, 1095, 1000], planned_visitors=60_000)
    assert (two.p_value[1], three.p_value[1]) == pytest.approx((pearson, 2 * pearson), rel=1e-3)
    assert (two.state, three.state) == (State.WINNER, State.INCONCLUSIVE)
    katz = 1.095 * np.exp(np.array([-1.96, 1.96]) * np.sqrt(1 / 1000 + 1 / 1095 - 2 / 2e4)) - 1
    assert two.lift_bounds[1] == pytest.approx(katz, abs=1e-3)


def test_a_classical_test_does_not_believe_one_stray_conversion():
    assert classical_verdict([990, 10], [0, 1], planned_visitors=1000).winner is None
