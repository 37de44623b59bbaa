import numpy as np
import pytest
from scipy import integrate, stats

from experiments.stats import History, Values, curves, summarize

LEVELS = [1e-10, 1e-6, 1e-3, 0.05, 0.3, 0.5, 0.7, 0.95, 1 - 1e-3, 1 - 1e-6, 1 - 1e-10]
HARD_CASES = [
    ([0, 0], [0, 0]),
    ([100, 100], [0, 5]),
    ([1, 3], [1, 2]),
    ([0, 1e4], [0, 500]),
    ([40, 900], [40, 880]),
    ([1e9, 1e3], [5e7, 50]),
    ([1e9, 1e9], [5e8, 5e8 + 2e4]),
    ([1e9, 1e9], [0, 3]),
    ([1200, 1e6], [59, 5e4]),
]
EDITED = np.array([[9500, 500], [500, 9500]])


def posteriors(visitors, conversions):
    return [stats.beta(1 + c, 1 + n - c) for n, c in zip(visitors, conversions, strict=True)]


def expectation(beta, function, points):
    """By SciPy's adaptive quadrature, which shares no code with ours."""
    edges = beta.ppf(LEVELS)
    inside = [p for p in np.concatenate([edges, points]) if edges[0] < p < edges[-1]]
    return integrate.quad(lambda x: beta.pdf(x) * function(x), *edges[[0, -1]], points=inside)[0]


def test_three_variants_match_adaptive_quadrature():
    summary = summarize([800, 800, 800], [40, 56, 32])
    assert summary.mean == pytest.approx([0.051122, 0.071072, 0.041147], abs=1e-6)
    assert summary.interval[1] == pytest.approx([0.054339, 0.089830], abs=1e-6)
    assert summary.prob_best == pytest.approx([0.046118, 0.950659, 0.003222], abs=1e-6)
    assert summary.expected_loss == pytest.approx([0.020192, 0.000242, 0.030167], abs=1e-6)
    assert summary.prob_beats_control[1] == pytest.approx(0.953365, abs=1e-6)
    assert summary.lift[1] == pytest.approx(0.390244, abs=1e-6)
    assert summary.lift_interval[1] == pytest.approx([-0.05386, 1.07135], abs=1e-5)


def test_posteriors_of_very_different_widths_match_adaptive_quadrature():
    summary = summarize([1000, 10_000, 100_000], [30, 300, 3000])
    assert summary.prob_best == pytest.approx([0.491359, 0.282314, 0.226326], abs=1e-6)


@pytest.mark.parametrize(("visitors", "conversions"), HARD_CASES)
def test_extreme_counts_match_adaptive_quadrature(visitors, conversions):
    summary = summarize(visitors, conversions)
    control, other = posteriors(visitors, conversions)
    edges = other.ppf(LEVELS)
    assert summary.prob_best[0] == pytest.approx(expectation(control, other.cdf, edges), abs=2e-6)
    for ratio, level in zip(1 + summary.lift_interval[1], [0.025, 0.975], strict=True):
        below = expectation(control, lambda x, r=ratio: other.cdf(r * x), edges / ratio)
        assert below == pytest.approx(level, abs=1e-5)


def test_a_hundred_empty_variants_lose_what_the_largest_of_a_hundred_uniforms_gains():
    summary = summarize([0] * 100, [0] * 100)
    assert summary.prob_best == pytest.approx(np.full(100, 0.01), abs=1e-7)
    assert summary.expected_loss == pytest.approx(np.full(100, 100 / 101 - 0.5), abs=1e-6)


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_one_variant_among_ninety_nine_alike_matches_adaptive_quadrature(lower_is_better):
    summary = summarize([50] + [900] * 99, [3] + [45] * 99, lower_is_better=lower_is_better)
    odd, rest = posteriors([50, 900], [3, 45])
    beaten = rest.sf if lower_is_better else rest.cdf
    expected = expectation(odd, lambda x: beaten(x) ** 99, rest.ppf(LEVELS))
    assert summary.prob_best[0] == pytest.approx(expected, abs=2e-6)


def test_lower_is_better_mirrors_counting_the_failures():
    lower = summarize([800, 800, 800], [40, 56, 32], lower_is_better=True)
    failures = summarize([800, 800, 800], [760, 744, 768])
    assert lower.prob_best == pytest.approx(failures.prob_best, abs=1e-6)
    assert lower.expected_loss == pytest.approx(failures.expected_loss, abs=1e-6)
    assert lower.leader == 2


def test_a_report_leaves_out_a_variant_with_no_visitors():
    counts = [10_000, 10_000, 0], [500, 600, 0]
    assert summarize(*counts).prob_best[2] == pytest.approx(0.94, abs=0.005)
    summary = summarize(*counts, only_comparable=True)
    assert summary.prob_best == pytest.approx([0, 1, 0], abs=0.002)
    assert summary.comparable.tolist() == [True, True, False]
    assert summary.has_lift.tolist() == [False, True, False]


def test_variants_that_never_ran_together_are_not_compared():
    summary = summarize([[5000, 0], [0, 5000]], [[100, 0], [0, 400]], only_comparable=True)
    assert not summary.comparable.any()
    assert summary.leader is None


def test_a_variant_is_compared_with_the_control_through_one_that_met_both():
    visitors = np.array([[1e5, 1e5, 0], [0, 1e5, 1e5]])
    summary = summarize(visitors, visitors * np.outer([1, 3], [0.02, 0.022, 0.024]))
    assert summary.lift == pytest.approx([0, 0.1, 0.2], abs=0.002)
    assert summary.has_lift[2]


def test_a_retired_variant_cannot_lead():
    assert summarize([5000] * 3, [100, 150, 300], active=[True, True, False]).leader == 1


@pytest.mark.parametrize("counts", [([0, 0], [0, 0]), ([8, 9], [1, 6]), ([500, 500], [0, 2])])
def test_a_handful_names_no_leader(counts):
    assert summarize(*counts).leader is None


def test_periods_with_steady_weights_give_the_plain_totals():
    random = np.random.default_rng(0)
    visitors = random.multinomial(1000, [0.2, 0.3, 0.5], 40)
    conversions = random.binomial(visitors, random.uniform(0.02, 0.1, (40, 1)))
    by_period = summarize(visitors, conversions)
    assert not by_period.adjusted
    assert by_period.prob_best == pytest.approx(
        summarize(visitors.sum(0), conversions.sum(0)).prob_best
    )


def test_a_slight_change_that_lines_up_with_a_sale_is_noticed():
    visitors = np.array([[505, 495]] * 250 + [[495, 505]] * 250)
    summary = summarize(visitors, visitors * np.repeat([0.02, 0.2], 250)[:, None])
    assert summary.lift[1] == pytest.approx(0, abs=1e-3)


def test_after_an_edit_the_lift_agrees_with_mantel_and_haenszel():
    conversions = np.array([[475, 30], [50, 1140]])
    (n_a, n_b), (c_a, c_b), size = EDITED.T, conversions.T, EDITED.sum(1)
    top, bottom = (c_b * n_a / size).sum(), (c_a * n_b / size).sum()
    # Greenland and Robins' variance of the log ratio.
    deviation = np.sqrt((n_a * n_b * (c_a + c_b) / size**2 - c_a * c_b / size).sum() / top / bottom)
    summary = summarize(EDITED, conversions)
    assert summary.lift[1] == pytest.approx(top / bottom - 1, abs=0.003)
    interval = top / bottom * np.exp(np.array([-1.96, 1.96]) * deviation) - 1
    assert summary.lift_interval[1] == pytest.approx(interval, abs=0.01)
    assert summary.prob_best[1] == pytest.approx(summary.prob_beats_control[1], abs=1e-6)


def test_a_sale_does_not_flatter_the_values_of_the_variant_that_had_its_traffic():
    converters = EDITED * np.array([[0.02], [0.06]])
    values = Values(converters * [[50], [30]], converters * 4000)
    assert summarize(EDITED, converters, values=values).lift[1] == pytest.approx(0, abs=1e-6)
    assert summarize(EDITED, converters, values=values, weights_changed=False).lift[1] > 0.5


def test_values_agree_with_welchs_test():
    y = np.random.default_rng(1).normal([[10], [10.2]], [[3], [5]], (2, 3000))
    summary = summarize([3000] * 2, [3000] * 2, values=Values(y.sum(1), (y**2).sum(1)))
    welch = stats.ttest_ind(*y, equal_var=False, alternative="less")
    assert summary.mean == pytest.approx(y.mean(1))
    assert summary.prob_beats_control[1] == pytest.approx(1 - welch.pvalue, abs=1e-3)


def test_a_negative_control_has_a_leader_but_no_lift():
    summary = summarize([1000, 1000], [300, 300], values=Values([-200, 100], [900, 900]))
    assert summary.leader == 1
    assert not summary.has_lift.any()


def test_cuped_gains_the_squared_correlation_and_removes_a_chance_imbalance():
    random = np.random.default_rng(2)
    x = random.exponential([[10], [12]], (2, 5000))
    y = 20 + x + random.normal(0, 10, x.shape)
    counts = {"visitors": [5000] * 2, "conversions": [5000] * 2}
    values = Values(y.sum(1), (y**2).sum(1))
    history = History(x.sum(1), (x**2).sum(1), (x * y).sum(1))
    plain = summarize(**counts, values=values)
    reduced = summarize(**counts, values=values, history=history)
    assert reduced.cuped_gain == pytest.approx(np.corrcoef(x.ravel(), y.ravel())[0, 1] ** 2)
    assert plain.lift_interval[1, 0] > 0 > reduced.lift_interval[1, 0]


def test_an_empty_history_changes_nothing():
    summary = summarize([8000] * 2, [400, 560], history=History([0, 0], [0, 0], [0, 0]))
    assert summary.cuped_gain == 0
    assert summary.interval == pytest.approx(summarize([8000] * 2, [400, 560]).interval)


@pytest.mark.parametrize("values", [None, Values([9, 9e7], [40, 9e8])])
def test_each_curve_holds_its_own_posterior(values):
    drawn = curves(summarize([50, 1e9], [3, 5e7], values=values).posterior)
    assert np.trapezoid(drawn.density, drawn.x) == pytest.approx([1, 1], abs=0.003)
