import pytest

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from tests.support.pages import url_of
from tests.support.traffic import feed, track


def summary(experiment):
    return refresh(experiment)["verdict"]["summary"]


@pytest.mark.parametrize("mode", ["fixed", "thompson"])
def test_a_lone_variant_is_not_told_to_keep_running(make_experiment, mode):
    experiment = make_experiment(variants=["a", {"key": "b", "weight": 0}], mode=mode)
    feed(experiment, [200, 0], [20, 0])
    assert summary(experiment).startswith("Only “a” gets new visitors")


def test_a_retired_control_is_named_and_leaves_no_time_estimate(make_experiment):
    experiment = make_experiment(variants="abc")
    feed(experiment, [300] * 3, [30, 31, 32])
    assert refresh(experiment)["verdict"]["visitors_needed"]
    lifecycle.update(experiment, by="tests", variants=[{"key": "a", "weight": 0}])
    verdict = refresh(experiment)["verdict"]
    assert "a control that gets no visitors" in verdict["summary"]
    assert verdict["visitors_needed"] is None


@pytest.mark.parametrize(
    ("fields", "step"),
    [
        ({}, "retiring it"),
        ({"mode": "thompson"}, "retiring it"),
        ({"planned_visitors": 9000}, "finishing the experiment"),
    ],
)
def test_harm_to_a_guardrail_comes_before_keep_running(make_experiment, project, fields, step):
    lifecycle.save_goal(project, by="tests", key="error", lower_is_better=True)
    experiment = make_experiment(goals=[{"goal": "error", "role": "guardrail"}], **fields)
    first, second = feed(experiment, [500, 500], [20, 25])
    track(project, first[:10] + second[:80], "error")
    assert summary(experiment).endswith(f"“b” harms a guardrail, so consider {step}.")


def test_a_winner_is_not_urged_while_conversions_are_still_to_come(
    make_experiment, project, signed_in
):
    experiment = make_experiment()
    first, second = feed(experiment, [300, 300], [0, 0], days_ago=3)
    refresh(experiment)
    track(project, first[:15] + second[:90])
    feed(experiment, [300, 300], [0, 0], days_ago=1)
    verdict = refresh(experiment)["verdict"]
    assert verdict["winner"] == "b"
    assert "a health check is failing, so look into that before" in verdict["summary"]
    assert "?rollout=b" not in signed_in.get(url_of("experiment", experiment)).text
