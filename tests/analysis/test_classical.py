import pytest
from scipy.stats import chi2_contingency

from experiments import lifecycle
from experiments.analysis.refresh import current_report, refresh, refresh_outdated
from experiments.models import Report
from tests.support.reports import column, notices
from tests.support.traffic import feed


@pytest.fixture
def classical(make_experiment):
    return make_experiment(planned_visitors=2000, window_days=3, goals=[{"goal": "order"}])


def assert_blind(report):
    for part in (report, *report["goals"]):
        for field in ("p_value", "interval", "lift_interval", "lift_bounds", "prob_best"):
            assert column(part, field) == [None, None]
    assert (report["verdict"]["winner"], report["verdict"]["leader"]) == (None, None)
    assert report["segments"] == []


def test_shows_no_evidence_before_the_planned_end(classical):
    feed(classical, [900, 900], [20, 200], segment={"device": "mobile"})
    report = refresh(classical)
    assert_blind(report)
    assert "1,800 of its 2,000 planned visitors" in report["verdict"]["summary"]


def test_waits_for_the_conversion_window_and_then_judges_by_itself(classical, wait):
    feed(classical, [1000, 1000], [50, 75])
    wait(days=2)
    assert_blind(refresh(classical))
    wait(days=2)
    assert_blind(current_report(classical))
    refresh_outdated()
    report = Report.objects.get().data
    expected = chi2_contingency([[50, 950], [75, 925]], correction=False).pvalue
    assert column(report, "p_value")[1] == pytest.approx(expected, rel=0.01)
    assert report["verdict"]["winner"] == "b"
    assert column(report, "lift_interval")[1][0] > 0


def test_is_judged_on_the_planned_visitors_alone_and_only_once(classical):
    feed(classical, [1000, 1000], [50, 55], days_ago=6)
    feed(classical, [500, 500], [5, 200], days_ago=5)
    first = refresh(classical)
    assert (first["verdict"]["state"], first["visitors"]) == ("inconclusive", 2000)
    feed(classical, [900, 100], [5, 50], days_ago=6)
    lifecycle.update(classical, by="tests", min_effect=0.9)
    later = refresh(classical)
    assert (later["variants"], later["verdict"]) == (first["variants"], first["verdict"])
    assert len(notices(classical, "verdict")) == 1


def test_finishing_with_the_planned_visitors_brings_the_verdict(classical):
    feed(classical, [1000, 1000], [50, 90])
    lifecycle.finish(classical, by="tests")
    assert refresh(classical)["verdict"]["winner"] == "b"


def test_stopping_early_gives_no_verdict(classical, wait):
    feed(classical, [500, 500], [10, 100])
    lifecycle.finish(classical, by="tests")
    wait(days=30)
    report = refresh(classical)
    assert_blind(report)
    assert "fell short" in report["verdict"]["summary"]
