import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiments import lifecycle
from experiments.analysis import refresh as refreshing
from experiments.analysis.refresh import current_report, refresh, refresh_outdated
from experiments.models import Count, Lease, Report
from tests.support.reports import check, column, notices
from tests.support.traffic import expose, feed, track


@pytest.mark.parametrize("mode", ["fixed", "thompson"])
def test_a_draft_has_a_report_with_its_planned_split(make_experiment, mode):
    variants = [{"key": "a", "weight": 3}, {"key": "b"}]
    draft = make_experiment(variants=variants, start=False, mode=mode)
    for report in (current_report(draft), refresh(draft)):
        assert column(report, "weight") == [0.75, 0.25]
        assert column(report, "rate") == [None, None]
        assert report["verdict"]["summary"].startswith("No data yet")
        assert [each["ok"] for each in report["health"]] == [True] * 5


def test_refresh_includes_rows_that_were_not_yet_counted(make_experiment, project):
    experiment = make_experiment()
    expose(experiment, ["ann", "bob"], variant=1)
    track(project, ["ann"])
    report = refresh(experiment)
    assert (column(report, "visitors"), column(report, "conversions")) == ([0, 2], [0, 1])


def test_an_edit_shows_at_once_without_a_write(make_experiment):
    experiment = make_experiment()
    refresh(experiment)
    Lease.beat()
    lifecycle.update(experiment, by="tests", variants=[{"key": "c", "weight": 2}])
    assert column(current_report(experiment), "weight") == [0.25, 0.25, 0.5]
    assert Report.objects.outdated().exists()


def test_an_idle_experiment_is_not_recomputed(make_experiment, wait):
    experiment = make_experiment(mode="thompson")
    feed(experiment, [500, 500], [25, 27])
    wait(seconds=10)
    refresh_outdated()
    wait(days=30)
    with CaptureQueriesContext(connection) as queries:
        refresh_outdated()
    assert not [query for query in queries if "experiments_count" in query["sql"]]


def test_the_background_rests_between_reports_but_never_for_long(make_experiment, wait):
    experiment = make_experiment()
    refresh_outdated()
    stored = Report.objects.get()
    assert stored.rests_until > stored.computed_at
    feed(experiment, [3, 3], [1, 0])
    wait(seconds=6)
    refresh_outdated()
    assert column(Report.objects.get().data, "conversions") == [1, 0]


def test_a_report_reads_no_row_per_visitor(make_experiment):
    experiment = make_experiment(mode="thompson")
    feed(experiment, [300, 300], [10, 30], segment={"device": "mobile"})
    with CaptureQueriesContext(connection) as queries:
        refresh_outdated()
    sql = " ".join(query["sql"] for query in queries)
    assert "experiments_count" in sql
    assert not [name for name in ("exposure", "event", "outcome") if f"experiments_{name}" in sql]


def test_one_failure_stops_no_other_report_and_is_told_once(make_experiment, wait):
    broken, sound = make_experiment("broken"), make_experiment("sound")
    refresh_outdated()
    for experiment in (broken, sound):
        feed(experiment, [5, 5], [1, 1])
    damaged = Count.objects.filter(experiment=broken, goal="signup")
    damaged.update(converters=-1)
    for _ in range(2):
        wait(minutes=1)
        refresh_outdated()
    assert Report.objects.get(pk=sound.pk).data["visitors"] == 10
    assert "an error" in check(current_report(broken), "stale_weights")["message"]
    assert len(notices(broken, "health_alert")) == 1

    damaged.update(converters=1)
    wait(minutes=1)
    refresh_outdated()
    assert check(current_report(broken), "stale_weights")["ok"]


def test_a_conversion_counted_before_its_exposure_waits_for_it(make_experiment):
    experiment = make_experiment()
    feed(experiment, [1, 4], [1, 1])
    Count.objects.filter(goal="", variant=0).update(visitors=0)
    assert column(refresh(experiment), "conversions") == [0, 1]


def test_stopped_tasks_show_as_stale_weights(make_experiment, wait):
    experiment = make_experiment(mode="thompson")
    assert check(refresh(experiment), "stale_weights")["ok"]
    wait(minutes=5)
    assert (
        "last weights stay in force"
        in check(current_report(experiment), "stale_weights")["message"]
    )
    Lease.beat()
    assert check(current_report(experiment), "stale_weights")["ok"]


@pytest.mark.django_db(transaction=True)
def test_two_workers_at_once_give_one_allocation_and_one_notice(make_experiment, monkeypatch):
    experiment = make_experiment(mode="thompson")
    feed(experiment, [1000, 1000], [40, 140])
    together, load, errors = threading.Barrier(2, timeout=60), refreshing._load, []
    loads = threading.local()

    def load_together(pk):
        loaded = load(pk)
        loads.count = getattr(loads, "count", 0) + 1
        if loads.count <= 2:  # Before publishing, and before storing.
            together.wait()
        return loaded

    def work():
        try:
            refresh(type(experiment).objects.get(pk=experiment.pk))
        except Exception as error:
            errors.append(error)
        finally:
            connection.close()

    monkeypatch.setattr(refreshing, "_load", load_together)
    workers = [threading.Thread(target=work) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert not errors
    assert experiment.allocations.count() == 2
    assert len(notices(experiment, "weights_changed")) == len(notices(experiment, "verdict")) == 1


def test_a_verdict_is_told_once(make_experiment):
    experiment = make_experiment()
    for _ in range(2):
        feed(experiment, [1000, 1000], [40, 140])
        refresh(experiment)
    [notice] = notices(experiment, "verdict")
    assert notice.data["winner"] == "b"


def test_a_finished_test_stops_asking_for_more_visitors(make_experiment):
    experiment = make_experiment()
    feed(experiment, [500, 500], [25, 27])
    lifecycle.finish(experiment, by="tests", rollout="b")
    verdict = refresh(experiment)["verdict"]
    assert (verdict["state"], verdict["visitors_needed"]) == ("inconclusive", None)
    assert verdict["summary"].endswith("everyone now sees “b”.")
