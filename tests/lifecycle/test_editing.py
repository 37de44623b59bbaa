import pytest
from django.core.exceptions import ValidationError

from accounts.models import AuditEntry
from experiments import lifecycle
from experiments.models import Experiment, Goal


def weights(experiment):
    return experiment.allocations.last().weights


def edit(experiment, **fields):
    return lifecycle.update(experiment, by="ann@example.com", **fields)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"variants": ["a"]}, "variants"),
        ({"variants": [f"v{n}" for n in range(101)]}, "variants"),
        ({"variants": ["a", "a"]}, "variants[1].key"),
        ({"variants": [{"key": k, "weight": 0} for k in "ab"]}, "variants"),
        ({"variants": ["a", {"key": "b", "weight": float("nan")}]}, "variants[1].weight"),
        ({"variants": ["a", {"key": "b", "payload": {"x": "\0"}}]}, "variants[1].payload"),
        ({"variants": ["a", {"key": "b", "prior_rate": 0}]}, "variants[1].prior_rate"),
        ({"variants": list("abc"), "mode": "thompson", "floor": 0.4}, "floor"),
        ({"key": "a b"}, "key"),
        ({"goal": ""}, "goal"),
        ({"traffic": 1.5}, "traffic"),
        ({"mode": "thompson", "planned_visitors": 1_000}, "planned_visitors"),
        ({"status": "running"}, "status"),
    ],
)
def test_an_impossible_experiment_is_refused_by_field(make_experiment, fields, named):
    with pytest.raises(ValidationError) as refusal:
        make_experiment(**fields)
    assert list(refusal.value.message_dict) == [named]
    assert not Experiment.objects.exists()
    assert not Goal.objects.exists()


@pytest.mark.parametrize(
    "use", [{"goal": "signup"}, {"goal": "new", "role": "guardrail"}, {"goal": "new", "limit": 0.1}]
)
def test_a_goal_is_listed_once_and_its_direction_is_never_guessed(make_experiment, use):
    with pytest.raises(ValidationError) as refusal:
        edit(make_experiment(), goals=[use])
    assert list(refusal.value.message_dict) == ["goals[0].goal"]


def test_weights_are_relative_and_an_edit_adds_an_allocation(make_experiment):
    experiment = make_experiment(variants=[{"key": "a", "weight": 3}, "b"])
    edit(experiment, variants=[{"key": "a", "weight": 6}, {"key": "b", "weight": 2}])
    edit(experiment, variants=[{"key": "b", "weight": 18}], traffic=0.5)
    history = experiment.allocations.values_list("weights", flat=True)
    assert list(history) == [[0.75, 0.25], [0.25, 0.75]]
    assert AuditEntry.objects.filter(actor="ann@example.com").count() == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"variants": [{"key": "b", "payload": "new"}]},
        {"variants": [{"key": "b", "changes": [{"type": "hide", "selector": "h1"}]}]},
        {"goal": "other"},
        {"window_days": 30},
        {"assigned_by": "browser"},
    ],
)
def test_what_would_mix_the_data_is_locked_by_the_start(make_experiment, fields):
    edit(
        make_experiment("draft", start=False),
        **fields | {"variants": [{"key": "a"}, *fields.get("variants", [{"key": "b"}])]},
    )
    with pytest.raises(ValidationError, match=r"[Dd]uplicate"):
        edit(make_experiment(), **fields)


def test_a_classical_test_locks_its_split(make_experiment):
    experiment = make_experiment(planned_visitors=1_000)
    for variant in ({"key": "b", "weight": 2}, {"key": "c"}):
        with pytest.raises(ValidationError, match="locked"):
            edit(experiment, variants=[variant])


def test_a_bandit_keeps_what_it_learned_when_a_variant_joins_or_retires(make_experiment):
    bandit = make_experiment(mode="thompson")
    lifecycle.publish(bandit, {"": [0.1, 0.9]}, "Learned.", after=bandit.allocations.get().pk)
    edit(bandit, variants=[{"key": "c"}])
    assert weights(bandit) == pytest.approx([0.1 * 2 / 3, 0.9 * 2 / 3, 1 / 3])
    edit(bandit, variants=[{"key": "c", "weight": 0}])
    assert weights(bandit) == pytest.approx([0.1, 0.9, 0])


def test_weights_worked_out_before_another_change_are_not_published(make_experiment):
    bandit = make_experiment(mode="thompson")
    seen = bandit.allocations.get().pk
    assert lifecycle.publish(bandit, {"": [0.2, 0.8]}, "First.", after=seen)
    assert not lifecycle.publish(bandit, {"": [0.3, 0.7]}, "Second.", after=seen)
    assert weights(bandit) == [0.2, 0.8]


def test_a_duplicate_is_a_draft_with_the_same_settings_and_its_own_salt(make_experiment):
    guardrail = {"goal": "refund", "role": "guardrail"}
    variants = ["a", {"key": "b", "payload": [1]}]
    original = make_experiment(variants=variants, traffic=0.3, goals=[guardrail])
    copy, another = (lifecycle.duplicate(original, by="tests") for _ in range(2))
    assert (copy.key, another.key) == ("headline-2", "headline-3")
    assert (copy.status, copy.traffic, copy.variants.last().payload) == ("draft", 0.3, [1])
    assert copy.goals.get(role="guardrail").goal.key == "refund"
    assert copy.salt != original.salt


def test_only_a_draft_or_an_unused_goal_can_be_deleted(make_experiment):
    running, draft = make_experiment(), make_experiment("draft", start=False, goal="spare")
    spare = draft.goal
    with pytest.raises(lifecycle.StateError):
        lifecycle.delete(running, by="tests")
    with pytest.raises(lifecycle.StateError):
        lifecycle.delete_goal(spare, by="tests")
    lifecycle.delete(draft, by="tests")
    lifecycle.delete_goal(spare, by="tests")
    assert Goal.objects.get().key == "signup"


@pytest.mark.parametrize("parts", [{}, {"open": 0}, {"reward": 1}])
def test_a_reward_needs_real_goals(project, parts):
    with pytest.raises(ValidationError) as refusal:
        lifecycle.save_goal(project, by="tests", key="reward", kind="mix", parts=parts)
    assert list(refusal.value.message_dict) == ["parts"]
