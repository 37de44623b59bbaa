from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.delivery.hashing import choose, enters, fraction
from tests.support.vectors import HASHES

VISITORS = [str(number) for number in range(100_000)]


@pytest.mark.parametrize(("salt", "purpose", "visitor", "expected"), HASHES)
def test_draws_follow_the_shared_vectors(salt, purpose, visitor, expected):
    assert fraction(salt, purpose, visitor) == expected / 2**32


@pytest.mark.parametrize("salt", ["000000000000", "9f3a61c07be2"])
def test_sequential_ids_in_a_tenth_of_traffic_split_evenly(salt):
    counts = Counter(choose(salt, v, [0.5, 0.5]) for v in VISITORS if enters(salt, v, 0.1))
    assert [counts[0], counts[1]] == pytest.approx([5_000, 5_000], abs=210)  # Three sigma.


def test_two_experiments_split_visitors_independently():
    even = [0.5, 0.5]
    cells = Counter((choose("salt1", v, even), choose("salt2", v, even)) for v in VISITORS)
    assert list(cells.values()) == pytest.approx([25_000] * 4, abs=420)


@given(st.text(), st.floats(0, 1), st.floats(0, 1))
def test_raising_the_share_drops_nobody(visitor, one, other):
    low, high = sorted([one, other])
    assert enters("salt", visitor, low) <= enters("salt", visitor, high)


@given(st.text(), st.lists(st.sampled_from([0, 0.1, 0.2]), min_size=2, max_size=5).filter(any))
def test_a_zero_weight_is_never_chosen_even_if_the_weights_fall_short_of_one(visitor, weights):
    assert weights[choose("salt", visitor, weights)] > 0
