import pytest
from django.forms.models import model_to_dict
from django.urls import reverse

from experiments import lifecycle
from tests.support.pages import refusal, submit
from tests.support.traffic import track

PURCHASE = {"event": "purchase", "value": "ecommerce.value", "order_id": "ecommerce.transaction_id"}


@pytest.fixture
def define(signed_in, project):
    url = reverse("goal-new", args=[project.pk])
    return lambda rows=None, **typed: submit(signed_in, url, rows, name="My goal", **typed)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (
            {"source": "click", "selector": "#buy"},
            {"trigger": {"type": "click", "selector": "#buy"}},
        ),
        ({"source": "form", "selector": "form"}, {"trigger": {"type": "form", "selector": "form"}}),
        ({"source": "page", "url": "/done/*"}, {"trigger": {"type": "page", "url": "/done/*"}}),
        ({"source": "data_layer", "event": "x"}, {"trigger": {"type": "data_layer", "event": "x"}}),
        (
            {"source": "purchase", "kind": "value"},
            {"trigger": {"type": "purchase", **PURCHASE}, "kind": "value"},
        ),
        (
            {"source": "code", "server_only": "on", "lower_is_better": "on", "selector": "(("},
            {"trigger": None, "server_only": True, "lower_is_better": True},
        ),
    ],
)
def test_each_kind_of_goal_is_defined_and_reopens_the_same(
    define, signed_in, project, typed, stored
):
    define(**typed)
    goal = model_to_dict(project.goals.get(key="my-goal"))
    assert goal == goal | stored
    assert submit(signed_in, reverse("goal", args=[project.pk, "my-goal"])).status_code == 302
    assert model_to_dict(project.goals.get()) == goal


@pytest.mark.parametrize(
    ("typed", "field", "cause"),
    [
        ({"source": "click", "selector": "a[b"}, "selector", "not a valid CSS selector"),
        ({"source": "page", "url": "thanks"}, "url", "must start with /"),
        ({"source": "data_layer"}, "event", "needed"),
        ({"source": "mix"}, "__all__", "at least one goal"),
        ({"source": "code", "key": "a b"}, "key", "letters, digits"),
    ],
)
def test_a_bad_goal_is_refused_with_the_cause(define, project, typed, field, cause):
    assert cause in refusal(define(**typed), field)
    assert not project.goals.exists()


def test_a_mix_weighs_other_goals_once_each(define, project):
    for key in ("click", "quit"):
        lifecycle.save_goal(project, by="", key=key)
    rows = [{"goal": "click", "weight": 1}, {"goal": "quit", "weight": -5}]
    assert "once" in refusal(define([*rows, rows[0]], source="mix"))
    define(rows, source="mix")
    assert project.goals.get(kind="mix").parts == {"click": 1, "quit": -5}


def test_only_an_unused_goal_is_deleted(signed_in, project, make_experiment):
    make_experiment()
    lifecycle.save_goal(project, by="", key="spare")
    signed_in.post(reverse("goal-delete", args=[project.pk, "spare"]))
    page = signed_in.post(reverse("goal-delete", args=[project.pk, "signup"]), follow=True)
    assert "is used by" in page.text
    assert project.goals.get().key == "signup"


@pytest.mark.parametrize(
    ("back", "followed"), [("/p/1/x/", True), ("//example.com/", False), ("goals", False)]
)
def test_saving_leads_back_only_within_the_dashboard(signed_in, project, back, followed):
    url = f"{reverse('goal-new', args=[project.pk])}?next={back}"
    response = submit(signed_in, url, name="Order", source="code")
    assert response.url == (back if followed else reverse("goals", args=[project.pk]))


def test_the_live_view_has_this_projects_events_and_skips_no_news(
    signed_in, project, other_project
):
    track(project, ["ann"], "add-to-cart", value=1_249.9)
    track(other_project, ["rival"])
    url = reverse("events", args=[project.pk])
    page = signed_in.get(url)
    assert [event.visitor for event, *_ in page.context["rows"]] == ["ann"]
    assert "1,249.90" in page.text
    assert signed_in.get(url, {"after": page.context["newest"]}).status_code == 204


def test_an_undefined_event_becomes_a_goal_under_its_own_key(signed_in, project):
    submit(signed_in, f"{reverse('goal-new', args=[project.pk])}?key=Add_To_Cart")
    assert project.goals.values_list("key", "trigger").get() == ("Add_To_Cart", None)


def test_the_list_says_which_goals_have_fired_in_this_project(signed_in, project, other_project):
    for key in ("ours", "theirs"):
        lifecycle.save_goal(project, by=lifecycle.SYSTEM, key=key)
    track(project, ["ann"], "ours")
    track(other_project, ["rival"], "theirs")
    page = signed_in.get(reverse("goals", args=[project.pk]))
    fired = {goal.key: goal.fired for goal, _ in page.context["goals"]}
    assert fired == {"ours": True, "theirs": False}
