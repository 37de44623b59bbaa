from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, stats

from benchmarks.ranking import POLICIES, SHELVES, regret
from experiments.stats.ranking import Sampler, fit

ATTENTION = np.array([1, 0.5, 0.3, 0.1])


def shown_by_rank(rates, random):
    """After a trial in every position, the items that did best are shown highest."""
    chances = rates[:, None] * ATTENTION
    trial = random.binomial(200, chances)
    home = np.argsort(np.argsort(-trial.sum(1))) * len(ATTENTION) // len(rates)
    later = np.where(home[:, None] == np.arange(len(ATTENTION)), 4_000, 0)
    return 200 + later, trial + random.binomial(later, chances)


def test_the_positions_effects_are_recovered_although_good_items_are_shown_higher():
    random = np.random.default_rng(1)
    shown, won = shown_by_rank(random.gamma(3, 0.05 / 3, 400), random)

    plain = won.sum(0) / shown.sum(0)

    assert fit(shown, won).attention == pytest.approx(ATTENTION, rel=0.08)
    assert plain[2] / plain[0] < ATTENTION[2] / 1.5


def test_an_item_is_not_blamed_for_a_poor_position():
    shown = [[10_000, 1_000], [1_000, 10_000]]
    won = [[500, 10], [80, 160]]

    fitted = fit(shown, won)

    assert fitted.mean == pytest.approx([0.05, 0.08], rel=0.03)


def test_intervals_cover_the_true_rates():
    covered = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        rates = random.gamma(3, 0.05 / 3, 60)
        low, high = fit(*shown_by_rank(rates, random)).interval.T
        covered.append((low <= rates) & (rates <= high))

    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(("shape", "mean"), [(1, 0.01), (20, 0.1)])
def test_a_new_item_starts_from_a_prior_fitted_to_the_others(shape, mean):
    random = np.random.default_rng(2)
    shown, won = shown_by_rank(random.gamma(shape, mean / shape, 800), random)

    fitted = fit(np.vstack([shown, [0] * 4]), np.vstack([won, [0] * 4]))

    assert fitted.mean[-1] == fitted.prior_mean == pytest.approx(mean, rel=0.12)
    assert fitted.shape[-1] == fitted.prior_shape == pytest.approx(shape, rel=0.3)


@given(st.data())
def test_any_counts_give_finite_rates(data):
    size = data.draw(st.tuples(st.integers(0, 6), st.integers(1, 4)))
    shown = data.draw(arrays(int, size, elements=st.sampled_from([0, 1, 7, 1_000, 10**9])))
    shares = data.draw(arrays(float, size, elements=st.sampled_from([0, 0.001, 0.3, 1])))

    fitted = fit(shown, np.floor(shown * shares))

    assert np.isfinite(fitted.mean).all()
    assert (fitted.mean > 0).all()
    assert (fitted.interval[:, 0] <= fitted.interval[:, 1]).all()


def test_more_conversions_than_impressions_are_refused():
    with pytest.raises(ValueError, match="conversions"):
        fit([[1]], [[2]])


def test_an_item_comes_first_as_often_as_its_draw_is_the_best():
    one, other = stats.gamma(8, scale=0.05 / 8), stats.gamma(30, scale=0.06 / 30)
    chance, _ = integrate.quad(lambda rate: one.pdf(rate) * other.cdf(rate), 0, 1)

    lists = Sampler([8, 30], [0.05, 0.06], 1).lists(60_000, 1, np.random.default_rng(3))

    assert len(lists) == 60_000
    assert lists.count([0]) / 60_000 == pytest.approx(chance, abs=0.01)


@pytest.mark.parametrize(("length", "best"), [(2, [1, 3]), (9, [1, 3, 0, 2])])
def test_a_list_is_best_first_with_no_repeat(length, best):
    sure = Sampler([1e9] * 4, [0.2, 0.4, 0.1, 0.3])

    assert sure.lists(1, length, np.random.default_rng(0)) == [best]


def test_it_loses_fewer_conversions_than_greedy_and_ucb():
    shelf = replace(SHELVES["5 of 100, 2% replaced"], updates=40)

    ours, greedy, ucb = (
        sum(regret(shelf, POLICIES[name], seed) for seed in range(3))
        for name in ("Liftwise", "Greedy", "UCB1")
    )

    assert ours < 0.7 * min(greedy, ucb)
