import numpy as np
import pytest
from django.utils import timezone

from experiments import lifecycle, stats
from experiments.analysis.refresh import refresh, refresh_outdated
from experiments.stats.controls import FLOOR
from tests.support.reports import column, notices
from tests.support.traffic import feed, track


@pytest.fixture
def make_bandit(make_experiment):
    return lambda **fields: make_experiment(mode="thompson", **fields)


def weights_after(bandit, visitors, conversions, **options):
    feed(bandit, visitors, conversions, **options)
    return column(refresh(bandit), "weight")


def test_the_weights_are_those_of_the_statistics_package(make_bandit):
    bandit = make_bandit()
    weights = weights_after(bandit, [800, 800], [40, 48])
    assert weights == pytest.approx(stats.thompson_weights([800, 800], [40, 48]))
    assert weights == bandit.allocations.last().weights
    assert "“b” went from 50% to" in refresh(bandit)["bandit"]["last_change"]["reason"]


def test_the_starting_split_stays_through_the_warm_up(make_bandit):
    bandit = make_bandit(variants=[{"key": "a", "weight": 4}, {"key": "b"}])
    assert weights_after(bandit, [360, 90], [18, 9]) == [0.8, 0.2]
    assert "warming up" in refresh(bandit)["verdict"]["summary"]
    assert weights_after(bandit, [40, 10], [0, 4])[1] > 0.5


def test_each_refresh_moves_the_weights_but_only_with_new_evidence(make_bandit):
    bandit = make_bandit()
    shares = [weights_after(bandit, [300, 300], [15, 18])[1] for _ in range(3)]
    assert 0.5 < shares[0] < shares[1] < shares[2]
    refresh(bandit)
    weights_after(bandit, [0, 1], [0, 0])
    assert bandit.allocations.count() == 4


def test_the_background_waits_for_growth_or_time(make_bandit, wait):
    bandit = make_bandit()
    wait(days=10)
    weights_after(bandit, [2000, 2000], [100, 100])
    before = bandit.allocations.count()
    bandit.allocations.update(created_at=timezone.now())
    feed(bandit, [50, 50], [0, 8])
    wait(minutes=1)
    refresh_outdated()
    assert bandit.allocations.count() == before
    wait(hours=6)
    refresh_outdated()
    assert bandit.allocations.count() == before + 1


@pytest.mark.parametrize("floor", [None, 0.1, 0.07, 1 / 3])
def test_every_variant_keeps_its_floor_exactly(make_bandit, floor):
    bandit = make_bandit(variants="abc", floor=floor)
    weights = weights_after(bandit, [1000] * 3, [250, 333, 500])
    assert min(weights) >= (floor or FLOOR)
    assert weights[:2] == pytest.approx([floor or FLOOR] * 2, abs=1e-9)


def test_a_raised_floor_applies_at_once_even_in_the_background(make_bandit):
    bandit = make_bandit()
    weights_after(bandit, [1000, 1000], [40, 140])
    lifecycle.update(bandit, by="tests", variants=[{"key": "a", "floor": 0.3}])
    refresh_outdated()
    assert bandit.allocations.last().weights == pytest.approx([0.3, 0.7])


def test_a_floor_of_everything_leaves_no_default_floor(make_bandit):
    bandit = make_bandit(variants=[{"key": "a", "floor": 1}, {"key": "b"}])
    assert column(refresh(bandit), "weight") == [1, 0]


def test_lower_is_better_sends_traffic_to_the_lowest(make_bandit, project):
    lifecycle.save_goal(project, by="tests", key="bounce", lower_is_better=True)
    bandit = make_bandit(variants="abc", goal="bounce")
    assert np.argmax(weights_after(bandit, [1000] * 3, [333, 250, 500])) == 1


def test_the_weights_follow_the_bandits_own_goal(make_bandit, project):
    bandit = make_bandit(goal="order", goals=[{"goal": "click"}])
    first, _ = feed(bandit, [500, 500], [10, 60])
    track(project, first, "click")
    assert column(refresh(bandit), "weight")[1] > 0.9


def test_a_bandit_can_follow_a_mix(make_bandit, project):
    lifecycle.save_goal(project, by="tests", key="net", kind="mix", parts={"open": 1, "leave": -5})
    bandit = make_bandit(goal="net")
    _, second = feed(bandit, [1000, 1000], [200, 300], goal="open")
    track(project, second[-60:], "leave")
    report = refresh(bandit)
    assert column(report, "total") == [200, 0]
    assert column(report, "weight")[0] > 0.9


def test_a_ramp_takes_one_step_for_each_round_of_visitors(make_bandit):
    bandit = make_bandit(ramp_cap=0.1)
    assert weights_after(bandit, [500, 500], [10, 60]) == pytest.approx([0.4, 0.6])
    assert column(refresh(bandit), "weight") == pytest.approx([0.4, 0.6])
    assert weights_after(bandit, [40, 60], [1, 6]) == pytest.approx([0.3, 0.7])


def test_a_prior_steers_before_any_visitor(make_bandit):
    history = [
        {"key": k, "prior_rate": r, "prior_visitors": 2000} for k, r in [("a", 0.03), ("b", 0.06)]
    ]
    assert column(refresh(make_bandit(variants=history)), "weight")[1] > 0.9


@pytest.mark.parametrize(("half_life", "favoured"), [(None, 0), (2, 1)])
def test_forgetting_follows_a_change_of_taste(make_bandit, half_life, favoured):
    bandit = make_bandit(half_life_days=half_life)
    feed(bandit, [1500, 1500], [200, 60], days_ago=30)
    assert np.argmax(weights_after(bandit, [500, 500], [20, 60])) == favoured


def test_a_late_variant_starts_at_an_even_share_and_a_retired_one_gets_none(make_bandit):
    bandit = make_bandit(variants="abc")
    weights_after(bandit, [500] * 3, [20, 60, 25])
    lifecycle.update(bandit, by="tests", variants=[{"key": "b", "weight": 0}, {"key": "d"}])
    report = refresh(bandit)
    assert column(report, "weight")[1::2] == pytest.approx([0, 1 / 3])
    assert column(report, "prob_best")[1::2] == [None, None]


@pytest.mark.parametrize(
    ("kind", "value", "limit"), [("conversion", None, 0.005), ("value", 10, 0.05)]
)
def test_a_limit_takes_traffic_from_the_best_variant(make_bandit, project, kind, value, limit):
    lifecycle.save_goal(project, by="tests", key="leave", kind=kind, lower_is_better=True)
    bandit = make_bandit(goals=[{"goal": "leave", "limit": limit}])
    first, second = feed(bandit, [1000, 1000], [40, 140])
    track(project, first[:2] + second[:30], "leave", value=value)
    report = refresh(bandit)
    assert column(report, "weight")[1] == FLOOR
    assert "“b” broke a limit" in report["bandit"]["last_change"]["reason"]
    assert "roll it out" not in report["verdict"]["summary"]


def test_a_paused_bandit_keeps_its_weights(make_bandit):
    bandit = make_bandit()
    lifecycle.pause(bandit, by="tests")
    assert weights_after(bandit, [500, 500], [10, 60]) == [0.5, 0.5]


def test_the_gain_is_counted_against_an_even_split(make_bandit):
    bandit = make_bandit(floor=0.1)
    weights_after(bandit, [1000, 1000], [50, 150])
    feed(bandit, [200, 1800], [10, 270])
    assert refresh(bandit)["bandit"]["gained"] == pytest.approx(800 * 0.1, rel=0.05)


def test_graduation_is_suggested_once_a_lead_has_lasted(make_bandit, wait):
    bandit = make_bandit()
    feed(bandit, [2000, 2000], [100, 135])
    assert "to hold its lead" in refresh(bandit)["verdict"]["summary"]
    for _ in range(2):
        wait(days=4)
        refresh_outdated()
    assert "best so far, with little left to gain" in refresh(bandit)["verdict"]["summary"]
    assert (len(notices(bandit, "graduated")), bandit.status) == (1, "running")


def test_graduation_needs_an_unbroken_lead(make_bandit, wait):
    bandit = make_bandit()
    weights_after(bandit, [2000, 2000], [100, 135])
    wait(days=2)
    weights_after(bandit, [500, 500], [50, 15])
    weights_after(bandit, [1000, 1000], [40, 100])
    wait(days=2)
    graduation = refresh(bandit)["bandit"]["graduation"]
    assert (graduation["candidate"], graduation["ready"]) == ("b", False)


def test_automatic_graduation_rolls_out(make_bandit, wait):
    bandit = make_bandit(auto_graduate=True)
    weights_after(bandit, [2000, 2000], [100, 135])
    wait(days=4)
    refresh_outdated()
    refresh(bandit)
    assert (bandit.status, bandit.rollout.key) == ("finished", "b")
    assert len(notices(bandit, "graduated")) == 1


@pytest.mark.parametrize(
    ("visitors", "errors", "cause"),
    [([2000, 2000], 100, "it harms a guardrail"), ([2400, 1600], 0, "a health check is failing")],
)
def test_nothing_graduates_past_an_alarm(make_bandit, project, wait, visitors, errors, cause):
    lifecycle.save_goal(project, by="tests", key="error", lower_is_better=True)
    bandit = make_bandit(auto_graduate=True, goals=[{"goal": "error", "role": "guardrail"}])
    first, second = feed(bandit, visitors, [100, 160])
    track(project, first[:10] + second[: 10 + errors], "error")
    refresh(bandit)
    wait(days=4)
    assert refresh(bandit)["bandit"]["graduation"]["held_by"] == cause
    assert (bandit.status, notices(bandit, "graduated")) == ("running", [])


def test_each_context_gets_its_own_best_variant(make_bandit):
    bandit = make_bandit(context_by=["device"])
    assert refresh(bandit)["bandit"]["contexts"] == []
    feed(bandit, [1200, 1200], [140, 50], segment={"context": "mobile"})
    feed(bandit, [1000, 1000], [40, 120], segment={"context": "desktop"})
    report = refresh(bandit)
    current = {each.context: each.weights for each in bandit.allocations.current()}
    assert current["mobile"][0] > 0.95 < current["desktop"][1]
    assert 0.2 < current[""][0] < 0.8
    contexts = report["bandit"]["contexts"]
    assert [(c["key"], c["favourite"]) for c in contexts] == [("mobile", "a"), ("desktop", "b")]
    assert "different visitors" in report["verdict"]["summary"]
    assert report["segments"] == []


def test_visitors_with_no_context_are_learned_from_too(make_bandit, project):
    lifecycle.save_goal(project, by="tests", key="revenue", kind="value")
    bandit = make_bandit(context_by=["plan"], goal="revenue")
    feed(bandit, [1000, 1000], [120, 40], segment={"context": "pro"}, value=19.99)
    assert weights_after(bandit, [1100, 1100], [40, 120], value=19.99)[1] > 0.95
    contexts = refresh(bandit)["bandit"]["contexts"]
    assert [(c["key"], c["visitors"]) for c in contexts] == [("", 2200), ("pro", 2000)]


def test_a_contextual_bandit_names_no_overall_winner(make_bandit):
    bandit = make_bandit(context_by=["device"])
    feed(bandit, [1000, 1000], [40, 140], segment={"context": "mobile"})
    assert refresh(bandit)["verdict"]["winner"] is None
    assert not notices(bandit, "verdict")
