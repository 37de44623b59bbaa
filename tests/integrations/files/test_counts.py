import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.integrations.files.counts import flag, whole_number


@given(
    st.integers(0, 10**6),
    st.sampled_from([1, 1_000]),
    st.sampled_from(["", ",", ".", " ", "\u00a0", "'"]),
    st.sampled_from(["", "0", "00"]),
)
def test_a_count_is_the_same_however_it_is_grouped(number, scale, mark, decimals):
    text = f"{number * scale:,}".replace(",", mark)
    if decimals:
        text += ("," if mark == "." else ".") + decimals
    assert whole_number(text) == number * scale


def test_lakhs_are_grouped_in_twos():
    assert whole_number("12,34,000") == 1_234_000


@pytest.mark.parametrize("text", ["1,5", "0.500", "1,234.567", "12,34", "5%", "1 2", "9" * 60])
def test_what_is_not_a_count_is_refused(text):
    with pytest.raises(ValueError, match=r"whole number|limit"):
        whole_number(text)


@pytest.mark.parametrize("text", ["1", "1.0", "1.000", "TRUE", "Yes"])
def test_a_conversion_may_be_written_in_many_ways(text):
    assert flag(text, repeats=False) == 1
