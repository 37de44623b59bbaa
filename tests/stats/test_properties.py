import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from experiments.stats import Controls, Values, curves, summarize, thompson_weights, verdict

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@st.composite
def experiments(draw):
    shape = draw(st.integers(1, 4)), draw(st.integers(2, 5))

    def table(choices):
        return draw(arrays(float, shape, elements=st.sampled_from(choices), fill=st.nothing()))

    visitors = table([0, 1, 7, 150, 4000, 1e6, 1e9])
    conversions = np.floor(visitors * table([0, 0.001, 0.05, 0.06, 0.5, 1]))
    data = {"visitors": visitors, "conversions": conversions}
    if draw(st.booleans()):
        value = table([-3, 0, 0.01, 40, 1e7])
        data["values"] = Values(conversions * value, conversions * value**2)
    return data | {"lower_is_better": draw(st.booleans())}


@seeded
@given(experiments())
def test_a_summary_is_finite_and_agrees_with_itself(data):
    summary = summarize(**data)
    for numbers in (summary.lift, summary.lift_interval, curves(summary.posterior).density):
        assert np.isfinite(numbers).all()
    assert summary.prob_best.sum() == pytest.approx(1)
    assert (summary.prob_best[1:] <= summary.prob_beats_control[1:] + 1e-5).all()
    assert (summary.prob_best <= 1).all()
    assert (summary.expected_loss >= 0).all()
    assert (summary.interval[:, 0] <= summary.interval[:, 1]).all()
    rises = summary.has_lift & (summary.lift_interval[:, 0] > 1e-6)
    chance = summary.prob_beats_control[rises]
    assert ((1 - chance if data["lower_is_better"] else chance) > 0.974).all()


@seeded
@given(experiments())
def test_a_verdict_is_finite_and_agrees_with_itself(data):
    result = verdict(**data)
    assert ((result.p_value >= 0) & (result.p_value <= 1)).all()
    assert ((result.p_value <= 0.05) == (result.better | result.worse)).all()
    assert all(np.isfinite(b).all() and b[0] <= b[1] for b in result.lift_bounds if b)
    assert (result.winner is not None) == result.better.any()


@seeded
@given(experiments(), st.sampled_from([None, 0, 0.1, 0.2]), st.sampled_from([None, 0.1]))
def test_weights_add_up_and_keep_their_floors(data, floor, ramp):
    variants = data["visitors"].shape[1]
    controls = Controls(floor=floor, ramp=ramp)
    weights = thompson_weights(**data, controls=controls, previous=np.arange(variants))
    assert weights.sum() == pytest.approx(1)
    assert (weights >= controls.floors([True] * variants) - 1e-12).all()


@seeded
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1e4]))
def test_neither_the_currency_nor_the_order_of_periods_changes_an_answer(seed, unit):
    random = np.random.default_rng(seed)
    visitors = random.integers(200, 5000, (4, 3))
    converters = random.binomial(visitors, [0.05, 0.06, 0.07])

    def answers(order, unit):
        n, c = visitors[order], converters[order]
        data = {"visitors": n, "conversions": c, "values": Values(c * unit, 2 * c * unit**2)}
        return [*summarize(**data).prob_best, *verdict(**data).p_value, *thompson_weights(**data)]

    assert answers([2, 0, 1, 3], unit) == pytest.approx(answers([0, 1, 2, 3], 1), abs=1e-5)
