import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.contextual import World, contextual, plain, regret
from experiments.stats import Controls, Prior, Values
from experiments.stats.contextual import Context, contextual_weights
from experiments.stats.sample import Sample


def splits(counts, **options):
    contexts = {key: Context(Sample.read(*each), [0]) for key, each in counts.items()}
    return contextual_weights(contexts, **options)


def test_a_small_context_follows_the_rest_against_its_own_luck():
    large = ([5000, 5000], [250, 350])
    result = splits({"a": large, "b": large, "small": ([30, 30], [3, 1]), "new": ([0, 0], [0, 0])})
    assert result["small"].weights[1] > 0.9 < result["new"].weights[1]


@pytest.mark.parametrize(("lower_is_better", "favourites"), [(False, [1, 0]), (True, [0, 1])])
def test_a_context_with_enough_data_goes_its_own_way(lower_is_better, favourites):
    counts = {"a": ([20_000] * 2, [1000, 1400]), "b": ([3000] * 2, [240, 150])}
    result = splits(counts, lower_is_better=lower_is_better)
    assert [split.favourite for split in result.values()] == favourites
    assert all(split.weights[split.favourite] > 0.95 for split in result.values())


def test_a_variant_gains_nothing_from_being_shown_in_the_better_context():
    result = splits({"rich": ([9000, 1000], [1800, 200]), "poor": ([1000, 9000], [20, 180])})
    assert result["rich"].weights == pytest.approx([0.5, 0.5])


def test_a_prior_from_history_reaches_every_context():
    controls = Controls(prior=Prior([0.03, 0.06], 3000))
    assert splits({"new": ([0, 0], [0, 0])}, controls=controls)["new"].weights[1] > 0.8


def test_old_periods_are_forgotten():
    sample = Sample.read([[9000, 9000], [1000, 1000]], [[900, 450], [50, 100]])
    contexts = {"a": Context(sample, [30, 0])}
    assert contextual_weights(contexts)["a"].favourite == 0
    assert contextual_weights(contexts, controls=Controls(half_life=2))["a"].favourite == 1


cells = st.tuples(st.one_of(st.integers(0, 3), st.integers(0, 10**9)), st.floats(0, 1))


@settings(max_examples=80)
@given(
    st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=3),
    st.sampled_from([None, 0.0, -2.0, 1e9]),
)
def test_any_counts_give_weights_that_keep_their_floors(contexts, value):
    counts = {}
    for key, variants in enumerate(contexts):
        visitors, rates = np.array(variants).T
        converted = np.floor(visitors * rates)
        values = None if value is None else Values(converted * value, converted * value**2)
        counts[key] = (visitors, converted, values)
    for split in splits(counts, controls=Controls(floor=0.05)).values():
        assert split.weights.sum() == pytest.approx(1)
        assert split.weights.min() >= 0.05
        assert np.isfinite(split.effects).all()


def test_loses_under_half_as_much_as_the_plain_bandit_where_context_matters():
    world = World("opposed", 3, 3, 0.05, 4000, effect=0, deviation=0.4)
    ours, theirs = (
        sum(regret(world, policy, run, updates=25) for run in range(6))
        for policy in (contextual, plain)
    )
    assert ours < theirs / 2
