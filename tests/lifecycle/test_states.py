from datetime import timedelta

import pytest
from django.utils import timezone

from experiments import lifecycle
from experiments.models import Experiment, Report


def status(experiment):
    return Experiment.objects.get(pk=experiment.pk).status


def test_repeating_a_step_changes_nothing(make_experiment):
    experiment = make_experiment()
    for step in (lifecycle.start, lifecycle.pause, lifecycle.resume, lifecycle.finish):
        step(experiment, by="tests")
        step(experiment, by="tests")
    assert experiment.allocations.count() == 1
    assert [notice.kind for notice in experiment.notices.order_by("id")] == ["started", "finished"]


def test_a_finished_experiment_cannot_restart_even_from_a_stale_copy(make_experiment):
    stale = make_experiment()
    lifecycle.finish(Experiment.objects.get(), by="tests")
    with pytest.raises(lifecycle.StateError, match="Duplicate"):
        lifecycle.start(stale, by="tests")


def test_a_harmed_guardrail_blocks_a_rollout_until_overridden(make_experiment):
    experiment = make_experiment()
    Report.objects.update(harmed={"b": "It raises refunds."})
    with pytest.raises(lifecycle.StateError, match="raises refunds"):
        lifecycle.finish(experiment, by="tests", rollout="b")
    assert status(experiment) == "running"
    lifecycle.finish(experiment, by="tests", rollout="b", override=True)
    assert experiment.rollout.key == "b"


def test_a_holdout_cannot_be_paused(project):
    holdout = lifecycle.start_holdout(project, by="tests", share=0.1, goal="signup")
    with pytest.raises(lifecycle.StateError, match="Finish it"):
        lifecycle.pause(holdout, by="tests")


def test_the_schedule_starts_and_ends_on_time(make_experiment):
    now, hour = timezone.now(), timedelta(hours=1)
    due = make_experiment("due", start=False, starts_at=now - hour, ends_at=now + hour)
    later = make_experiment("later", start=False, starts_at=now + hour)
    lifecycle.run_schedule()
    assert (status(due), status(later)) == ("running", "draft")
    lifecycle.update(due, by="tests", ends_at=now)
    lifecycle.run_schedule()
    assert status(due) == "finished"


def test_a_full_group_refuses_a_start_until_an_experiment_finishes(make_experiment):
    first = make_experiment("first", group="home", group_share=0.7)
    second = make_experiment("second", group="home", start=False, starts_at=timezone.now())
    lifecycle.run_schedule()
    assert "room for 30%" in second.notices.get().message
    lifecycle.finish(first, by="tests")
    lifecycle.start(second, by="tests")
    assert status(second) == "running"
