import pytest

from experiments import lifecycle
from experiments.analysis.refresh import refresh, refresh_outdated
from experiments.models import Report
from tests.support.reports import column, notices
from tests.support.traffic import ago, feed, track


def test_a_harmed_guardrail_alerts_once_and_blocks_the_rollout(make_experiment, project):
    lifecycle.save_goal(project, by="tests", key="error", lower_is_better=True)
    experiment = make_experiment(goals=[{"goal": "error", "role": "guardrail"}])
    first, second = feed(experiment, [1000, 1000], [40, 140])
    track(project, first[:10] + second[:80], "error")
    refresh(experiment)
    assert "harms a guardrail" in refresh(experiment)["verdict"]["summary"]
    [alert] = notices(experiment, "health_alert")
    assert "“b” is worse than the control on the guardrail “error”" in alert.message
    with pytest.raises(lifecycle.StateError, match="guardrail"):
        lifecycle.finish(experiment, by="tests", rollout="b")
    lifecycle.finish(experiment, by="tests", rollout="b", override=True)


def test_a_worse_secondary_goal_is_shown_but_blocks_nothing(make_experiment, project):
    experiment = make_experiment(goals=[{"goal": "share"}])
    first, second = feed(experiment, [1000, 1000], [40, 40])
    track(project, first[:150] + second[:50], "share")
    report = refresh(experiment)
    assert column(report["goals"][0], "standing") == ["control", "worse"]
    assert (report["harmed"], report["verdict"]["state"]) == ({}, "collecting")


def test_one_enormous_order_is_capped_and_still_shown(make_experiment, project):
    lifecycle.save_goal(project, by="tests", key="revenue", kind="value")
    experiment = make_experiment(goal="revenue", mode="thompson")
    _, second = feed(experiment, [1000, 1000], [50, 49], value=40)
    track(project, second[-1:], "revenue", value=1e9)
    report = refresh(experiment)
    assert report["goal"]["cap"] == 40
    assert column(report, "total") == [2000, 2000]
    assert column(report, "uncapped_total") == [2000, 1960 + 1e9]
    assert (report["verdict"]["leader"], column(report, "weight")) == (None, [0.5, 0.5])


def test_past_behaviour_narrows_the_interval(make_experiment, project):
    plain, informed = make_experiment("plain"), make_experiment("informed")
    feed(plain, [1000, 1000], [200, 220])
    for group in feed(informed, [1000, 1000], [200, 220]):
        track(project, group[:150] + group[-20:], time=ago(2))
    before, after = refresh(plain), refresh(informed)
    (low, high), (new_low, new_high) = (column(r, "lift_interval")[1] for r in (before, after))
    assert before["goal"]["cuped_gain"] == 0 < 0.4 < after["goal"]["cuped_gain"]
    assert new_high - new_low < 0.8 * (high - low)


def test_segments_are_judged_apart_and_corrected_for_their_number(make_experiment):
    experiment = make_experiment()
    feed(experiment, [1000, 1000], [40, 120], segment={"device": "mobile"})
    alone = refresh(experiment)["segments"][0]["variants"][1]["p_value"]
    feed(experiment, [400, 400], [30, 28], segment={"device": "desktop"})
    mobile, desktop = refresh(experiment)["segments"]
    assert (mobile["value"], mobile["visitors"]) == ("mobile", 2000)
    assert (column(mobile, "standing")[1], column(desktop, "standing")[1]) == (
        "better",
        "undecided",
    )
    assert mobile["variants"][1]["p_value"] == pytest.approx(2 * alone)


def test_costly_segments_lag_in_the_background_and_then_catch_up(
    make_experiment, monkeypatch, wait
):
    monkeypatch.setattr("experiments.analysis.segments.MANY_CELLS", 1)
    experiment, seen = make_experiment(), []
    for arrivals, seconds in [(5, 0), (5, 10), (0, 70)]:
        feed(experiment, [arrivals] * 2, [0, 0], segment={"device": "mobile"})
        wait(seconds=seconds)
        refresh_outdated()
        report = Report.objects.get().data
        seen.append((report["visitors"], report["segments"][0]["visitors"]))
    assert seen == [(10, 10), (20, 10), (20, 20)]
