from experiments import lifecycle
from experiments.analysis.refresh import refresh, refresh_outdated
from experiments.models import Conflict
from tests.support.reports import check, notices
from tests.support.traffic import feed, track


def test_a_variant_with_no_visitors_raises_one_sample_ratio_alarm(make_experiment, wait):
    experiment = make_experiment(variants="abc")
    feed(experiment, [0, 500, 500], [0, 10, 90])
    refresh(experiment)
    wait(days=2)
    report = refresh(experiment)
    assert not check(report, "sample_ratio")["ok"]
    assert (report["verdict"]["state"], report["verdict"]["winner"]) == ("withheld", None)
    assert [n.data["check"] for n in notices(experiment, "health_alert")] == ["sample_ratio"]
    assert not notices(experiment, "verdict")


def test_the_sample_ratio_follows_an_edited_split(make_experiment):
    experiment = make_experiment()
    feed(experiment, [500, 500], [10, 10])
    lifecycle.update(experiment, by="tests", variants=[{"key": "b", "weight": 9}])
    feed(experiment, [100, 900], [10, 90])
    report = refresh(experiment)
    assert check(report, "sample_ratio")["ok"]
    assert report["goal"]["adjusted"]
    assert abs(report["variants"][1]["lift"]) < 0.05


def test_visitors_seen_in_two_variants_are_reported(make_experiment):
    experiment = make_experiment()
    first, _ = feed(experiment, [100, 100], [5, 5])
    Conflict.objects.bulk_create(Conflict(experiment=experiment, visitor=v) for v in first[:8])
    assert check(refresh(experiment), "two_variants")["message"].startswith("8 visitors (4%)")


def test_a_goal_that_never_fires_fails_only_after_many_visitors(make_experiment, wait):
    experiment = make_experiment()
    feed(experiment, [50, 50], [0, 0])
    assert check(refresh(experiment), "goal_firing")["ok"]
    feed(experiment, [500, 500], [0, 0])
    assert "the goal has never fired" in refresh(experiment)["verdict"]["summary"]
    assert not notices(experiment, "health_alert")
    wait(minutes=61)
    refresh_outdated()
    assert len(notices(experiment, "health_alert")) == 1


def test_a_goal_that_has_stopped_is_noticed_after_a_whole_day(make_experiment):
    experiment = make_experiment()
    feed(experiment, [300, 300], [30, 30], days_ago=3)
    feed(experiment, [300, 300], [0, 0])
    assert check(refresh(experiment), "goal_firing")["ok"]
    feed(experiment, [300, 300], [0, 0], days_ago=1)
    assert "“signup” has stopped" in check(refresh(experiment), "goal_firing")["message"]


def test_late_conversions_are_expected_and_not_taken_for_a_stop(make_experiment, project):
    experiment = make_experiment()
    first, second = feed(experiment, [300, 300], [0, 0], days_ago=3)
    assert check(refresh(experiment), "late_conversions")["ok"]
    track(project, first[:30] + second[:30])
    feed(experiment, [300, 300], [0, 0], days_ago=1)
    report = refresh(experiment)
    assert check(report, "late_conversions")["message"].startswith("About 50% of")
    assert not check(report, "late_conversions")["ok"]
    assert check(report, "goal_firing")["ok"]
