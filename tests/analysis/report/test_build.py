import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.analysis.report import Tally, build_report
from experiments.stats import Values


def report_of(visitors, conversions, *, weights=1.0, days=None, conflicts=None, **tally):
    keys = "abcdefgh"[: len(visitors[0] if days else visitors)]
    counts = Tally(visitors, conversions, **tally)
    return build_report(list(keys), counts, weights=weights, days=days, conflicts=conflicts)


def test_matches_the_values_from_scipys_adaptive_quadrature():
    control, other = report_of([800, 800], [40, 56])["variants"]
    assert other["rate"] == pytest.approx(0.071072, abs=1e-6)
    assert other["interval"] == pytest.approx([0.054339, 0.089830], abs=1e-6)
    assert other["prob_beats_control"] == pytest.approx(other["prob_best"])
    assert other["prob_best"] == pytest.approx(0.953365, abs=1e-5)
    assert other["expected_loss"] == pytest.approx(0.000231, abs=1e-6)
    assert other["lift_interval"] == pytest.approx([-0.05386, 1.07135], abs=1e-4)
    assert control["lift"] is control["p_value"] is control["prob_beats_control"] is None


@pytest.mark.parametrize(
    ("visitors", "conversions", "state", "words"),
    [
        ([0, 0], [0, 0], "collecting", "No data yet"),
        ([100, 100], [0, 5], "collecting", "too early"),
        ([800, 800], [40, 56], "collecting", "could still be chance"),
        ([9000, 9000], [400, 560], "winner", "“b” beats the control"),
        ([9000] * 3, [400, 560, 550], "winner", "not shown to beat the other variants"),
        ([9000] * 3, [400, 600, 405], "winner", "“b” beats every other variant"),
        ([9000, 9000], [560, 400], "worse", "keep the control"),
        ([9000] * 3, [560, 400, 565], "worse", "retire it"),
        ([10**7] * 2, [500_000, 500_100], "negligible", "too small to matter"),
        ([0, 500, 500], [0, 5, 50], "withheld", "planned shares"),
    ],
)
def test_the_verdict_is_one_sentence_that_says_what_was_shown(visitors, conversions, state, words):
    verdict = report_of(visitors, conversions)["verdict"]
    assert verdict["state"] == state
    assert words in verdict["summary"]
    assert ". " not in verdict["summary"]
    assert (verdict["winner"] is not None) == (state == "winner")


def test_lower_is_better_turns_the_verdict_round():
    verdict = report_of([9000, 9000], [560, 400], lower_is_better=True)["verdict"]
    assert verdict["winner"] == "b"
    assert "about 29% lower" in verdict["summary"]


def test_more_conversions_than_visitors_names_the_variant():
    with pytest.raises(ValueError, match=r"conversions exceed visitors \(variant 2\)"):
        report_of([10, 8], [1, 10])


def test_a_variant_with_no_visitors_is_left_out_of_the_contest():
    *_, other, empty = report_of([10_000, 10_000, 0], [500, 600, 0], weights=None)["variants"]
    assert (empty["standing"], empty["rate"], empty["prob_best"]) == ("no_data", None, None)
    assert other["prob_best"] > 0.99


def test_a_failed_sample_ratio_names_the_variant_and_marks_none_as_better():
    report = report_of([10_000, 8_000], [400, 600])
    assert "“b” has 8,000 visitors where about 9,000" in report["health"][0]["message"]
    assert report["variants"][1]["standing"] == "undecided"


@pytest.mark.parametrize("weights", [[9, 1], None])
def test_an_uneven_split_that_is_planned_or_unknown_passes(weights):
    assert report_of([9000, 1000], [450, 50], weights=weights)["health"][0]["ok"]


@pytest.mark.parametrize(
    ("conflicts", "ok", "state"),
    [(100, True, "winner"), (500, False, "winner"), (3000, False, "withheld")],
)
def test_visitors_in_two_variants_warn_and_then_withhold(conflicts, ok, state):
    report = report_of([9000, 9000], [400, 560], conflicts=conflicts)
    assert (report["health"][1]["ok"], report["verdict"]["state"]) == (ok, state)


def test_a_sale_after_a_change_of_split_makes_no_winner():
    visitors, days = [[9000, 1000], [1000, 9000]], ["2026-03-01", "2026-03-02"]
    report = report_of(visitors, [[180, 20], [100, 900]], weights=visitors, days=days)
    assert report["verdict"]["state"] == "collecting"
    assert report["variants"][1]["lift"] == pytest.approx(0, abs=0.02)
    assert report["rate_history"][-1]["rates"] == [row["rate"] for row in report["variants"]]


def test_the_time_left_follows_the_daily_pace():
    verdict = report_of([[4000, 4000]], [[200, 230]], days=["2026-03-01"])["verdict"]
    assert verdict["days_left"] == verdict["visitors_needed"] / 8000
    assert "for about" in verdict["summary"]


def test_one_enormous_order_is_no_winner():
    values = Values([2500, 2450 + 1e9], [125_000, 122_500 + 1e18])
    report = report_of([1000, 1000], [50, 50], values=values)
    assert report["verdict"]["state"] == "collecting"
    json.dumps(report, allow_nan=False)


sizes = st.one_of(st.integers(0, 3), st.integers(0, 10**9))


@settings(max_examples=60)
@given(
    st.lists(st.tuples(sizes, st.floats(0, 1)), min_size=2, max_size=5),
    st.sampled_from([None, 0.0, -3.0, 1e9]),
)
def test_any_possible_counts_give_finite_numbers(variants, value):
    visitors = [seen for seen, _ in variants]
    conversions = [int(seen * rate) for seen, rate in variants]
    values = None
    if value is not None:
        values = Values([c * value for c in conversions], [c * value**2 for c in conversions])
    report = report_of(visitors, conversions, values=values, weights=None)
    json.dumps(report, allow_nan=False)
    chances = [row["prob_best"] for row in report["variants"] if row["prob_best"] is not None]
    assert not chances or sum(chances) == pytest.approx(1)


def test_loads_neither_django_nor_scipy_stats():
    code = (
        "import sys, experiments.analysis.report; print({'django', 'scipy.stats'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
