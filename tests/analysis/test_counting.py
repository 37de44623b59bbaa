from collections import Counter

import pytest
from django.db.models import F

from experiments import lifecycle
from experiments.analysis import counting
from experiments.analysis.counting import delta, folding
from experiments.delivery.links import MAX_LINKS
from experiments.models import Backlog, Conflict, Count, Exposure, Outcome
from experiments.models.count import UNIT
from experiments.models.fields import DAY
from tests.support.traffic import ago, expose, feed, identify, track


@pytest.fixture
def experiment(make_experiment):
    return make_experiment()


@pytest.fixture
def revenue(project, make_experiment):
    lifecycle.save_goal(project, by="tests", key="order", kind="value")
    return make_experiment("prices", goal="order")


def counted(experiment, field, segment=""):
    """The field's total for variants a and b, once counting has caught up and equals a recount."""
    counting.catch_up(experiment.project_id)
    assert counting.audit(experiment.project_id).clean
    totals = Counter()
    rows = Count.objects.filter(experiment=experiment, segment=segment)
    for variant, number in rows.values_list("variant", field):
        totals[variant] += number
    return [totals[0], totals[1]]


def test_an_event_with_no_exposure_or_before_it_is_not_counted(project, experiment):
    expose(experiment, ["early"], time=ago(1))
    track(project, ["early", "stranger"], time=ago(2))
    assert counted(experiment, "converters") == [0, 0]


def test_an_event_that_arrives_before_its_exposure_is_counted(project, experiment):
    track(project, ["ann"], time=ago(1))
    assert counted(experiment, "converters") == [0, 0]
    expose(experiment, ["ann"], 1, time=ago(2))
    assert counted(experiment, "converters") == [0, 1]


def test_the_window_runs_from_the_first_exposure(project, experiment):
    expose(experiment, ["ann", "bob"], time=ago(10))
    expose(experiment, ["ann-again"], time=ago(4))
    identify(project, "ann-again", "ann")
    track(project, ["ann"], time=ago(0))
    track(project, ["bob"], time=ago(3.01))
    assert counted(experiment, "converters") == [1, 0]


def test_a_conversion_belongs_to_the_period_of_its_exposure(project, experiment):
    then = ago(3)
    expose(experiment, ["ann"], time=then)
    lifecycle.update(experiment, by="tests", variants=[{"key": "a", "weight": 9}])
    track(project, ["ann", "ann"])
    assert counted(experiment, "converters") == [1, 0]
    period = (experiment.allocations.first().pk, then // DAY)
    assert set(Count.objects.values_list("allocation", "day")) == {period}


def test_an_order_under_the_user_id_counts_once_when_identify_comes_last(project, experiment):
    expose(experiment, ["anonymous"], 1)
    track(project, ["user"])
    track(project, ["anonymous"])
    assert counted(experiment, "converters") == [0, 1]
    identify(project, "anonymous", "user")
    assert counted(experiment, "converters") == [0, 1]
    assert counted(experiment, "visitors") == [0, 1]


def test_linked_ids_count_in_the_earliest_variant_and_leave_a_conflict(project, experiment):
    expose(experiment, ["laptop"], 0, time=ago(2))
    expose(experiment, ["phone"], 1, time=ago(1))
    track(project, ["phone"])
    assert counted(experiment, "converters") == [0, 1]
    identify(project, "phone", "ann")
    identify(project, "laptop", "ann")
    assert counted(experiment, "visitors") == counted(experiment, "converters") == [1, 0]
    assert Conflict.objects.count() == 1


def test_a_shared_computer_does_not_merge_two_users(project, experiment):
    expose(experiment, ["computer"])
    assert identify(project, "computer", "ann") is None
    assert identify(project, "computer", "bob").status == 409
    track(project, ["bob"])
    assert counted(experiment, "converters") == [0, 0]


def test_the_links_of_one_user_are_limited(project):
    assert not any(identify(project, f"id-{n}", "ann") for n in range(MAX_LINKS))
    assert str(MAX_LINKS) in identify(project, "one-more", "ann").message


def test_large_values_are_summed_exactly(project, revenue):
    expose(revenue, ["ann", "bob", "whale"])
    track(project, ["ann", "bob"], "order", value=50_000)
    track(project, ["whale"], "order", value=1e12, key="slip")
    assert counted(revenue, "total")[0] == (10**12 + 100_000) * UNIT
    track(project, ["whale"], "order", refunds="slip")
    assert counted(revenue, "squares") == [5 * 10**9 * UNIT**2, 0]


def test_a_refund_lowers_the_value_after_the_window_and_is_no_conversion(project, revenue):
    expose(revenue, ["ann", "support"], time=ago(30))
    track(project, ["ann"], "order", ago(29), key="order-1", value=100)
    assert counted(revenue, "total") == [100 * UNIT, 0]
    track(project, ["support"], "order", ago(28), key="refund-1", refunds="order-1", value=30)
    track(project, ["ann"], "order", key="refund-2", refunds="order-1", value=10)
    assert counted(revenue, "total") == [60 * UNIT, 0]
    assert counted(revenue, "converters") == [1, 0]


def test_one_huge_order_is_capped_and_its_full_value_kept(project, revenue):
    feed(revenue, [50, 50], [20, 20], value=10)
    feed(revenue, [0, 1], [0, 1], value=1e6)
    counting.update_caps(revenue)
    assert counted(revenue, "capped") == [200 * UNIT, 210 * UNIT]
    assert counted(revenue, "total") == [200 * UNIT, 1_000_200 * UNIT]


def test_a_mix_weighs_each_conversion_once_and_each_value_whole(project, revenue, make_experiment):
    parts = {"open": 1, "unsubscribe": -5, "order": 0.5}
    lifecycle.save_goal(project, by="tests", key="reward", kind="mix", parts=parts)
    mixed = make_experiment("subject", goal="reward")
    expose(mixed, ["ann"])
    track(project, ["ann", "ann"], "open")
    track(project, ["ann"], "unsubscribe")
    track(project, ["ann", "ann"], "order", value=20)
    assert counted(mixed, "total") == [(1 - 5 + 20) * UNIT, 0]


def test_history_counts_only_under_ids_that_were_linked_before_the_exposure(project, revenue):
    track(project, ["ann", "bob"], "order", ago(5), value=7)
    identify(project, "ann-phone", "ann")
    expose(revenue, ["ann-phone"], 0)
    expose(revenue, ["bob-phone"], 1)
    identify(project, "bob-phone", "bob")
    track(project, ["ann-at-work"], "order", ago(5), value=100)
    identify(project, "ann", "ann-at-work")
    assert counted(revenue, "before") == [7 * UNIT, 0]


def test_a_goal_added_in_mid_run_counts_its_earlier_events(project, experiment):
    expose(experiment, ["ann"])
    track(project, ["ann"], "not-defined-yet")
    assert counted(experiment, "converters") == [0, 0]
    lifecycle.update(experiment, by="tests", goals=[{"goal": "not-defined-yet"}])
    assert counted(experiment, "converters") == [1, 0]
    lifecycle.update(experiment, by="tests", goals=[])
    assert counted(experiment, "converters") == [0, 0]


def test_a_goal_that_becomes_a_value_is_counted_again(project, experiment):
    feed(experiment, [2, 0], [2, 0], value=15)
    lifecycle.save_goal(project, experiment.goal, by="tests", kind="value")
    assert counted(experiment, "total") == [30 * UNIT, 0]


def test_values_of_a_segment_past_the_limit_are_counted_as_other(experiment):
    for number in range(delta.MAX_VALUES + 5):
        feed(experiment, [1, 0], [1, 0], segment={"city": str(number)})
    assert counted(experiment, "converters", "city=0") == [1, 0]
    assert counted(experiment, "converters", "city=other") == [5, 0]


def test_another_projects_events_and_links_are_not_counted(other_project, experiment):
    expose(experiment, ["ann"])
    track(other_project, ["ann"])
    track(experiment.project, ["bob"])
    identify(other_project, "ann", "bob")
    assert counted(experiment, "converters") == [0, 0]


def test_of_two_workers_on_the_same_rows_only_one_counts_them(project, experiment, monkeypatch):
    expose(experiment, ["ann"])
    track(project, ["ann"])
    original = delta.added_to_stored

    def overtaken(change):
        monkeypatch.undo()
        counting.fold(project.pk)
        return original(change)

    monkeypatch.setattr(delta, "added_to_stored", overtaken)
    counting.fold(project.pk)
    assert counted(experiment, "visitors") == counted(experiment, "converters") == [1, 0]


def test_a_crash_in_mid_count_loses_and_doubles_nothing(project, experiment, monkeypatch):
    expose(experiment, ["ann"])
    track(project, ["ann"])
    monkeypatch.setattr(Conflict, "record", None)
    with pytest.raises(TypeError):
        counting.fold(project.pk)
    monkeypatch.undo()
    assert counted(experiment, "visitors") == counted(experiment, "converters") == [1, 0]


def test_no_step_counts_a_conversion_before_its_visitor(project, experiment, monkeypatch):
    monkeypatch.setattr(folding, "MAX_WORK", 1)
    track(project, ["ann"], time=ago(1))
    expose(experiment, ["ann"], time=ago(2))
    counting.fold(project.pk)
    assert Backlog.objects.count() == 1
    assert set(Count.objects.values_list("visitors", "converters")) == {(1, 0), (0, 1)}
    assert counted(experiment, "visitors") == [1, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Count.objects.update(visitors=F("visitors") + 1),
        lambda: Count.objects.all().delete(),
        lambda: Outcome.objects.all().delete(),
        lambda: Exposure.objects.update(superseded=True),
    ],
)
def test_a_recount_finds_and_mends_damage(project, experiment, damage):
    feed(experiment, [5, 4], [2, 3], segment={"device": "mobile"})
    damage()
    assert not counting.audit(project.pk).clean
    counting.repair(project.pk)
    assert counted(experiment, "visitors", "device=mobile") == [5, 4]
    assert counted(experiment, "converters") == [2, 3]
