from hypothesis import given
from hypothesis import strategies as st

from experiments.dashboard.report.charts import Axis, Series, line_chart, share_chart

numbers = st.floats(-1e12, 1e12).map(lambda number: round(number, 9))


@given(numbers, numbers, st.booleans())
def test_an_axis_holds_its_values_and_has_a_few_marks(one, other, widen):
    axis = Axis.around([one, other], widen=widen)
    assert axis.place(min(one, other)) <= axis.place(max(one, other))
    assert 1 <= len(axis.marks) <= 8


def test_a_rising_line_runs_from_bottom_left_to_top_right():
    chart = line_chart("Regret", [Series("UCB", [0, 10], [0, 50])])
    assert chart.shapes[0].line == "M0.00,100.00 100.00,0.00"
    assert (chart.y_ticks[-1].label, chart.y_ticks[-1].at) == ("50", "0.00%")
    assert chart.readings[-1].text == "10\nUCB: 50"


def test_shares_are_stacked():
    chart = share_chart(
        "Traffic", [Series("a", [0, 1], [0.25] * 2), Series("b", [0, 1], [0.75] * 2)]
    )
    assert chart.shapes[1].area == "M0.00,0.00 100.00,0.00 100.00,75.00 0.00,75.00Z"
