from datetime import UTC, datetime

import pytest
from django.forms.models import model_to_dict
from django.utils import timezone

from experiments import lifecycle
from experiments.stats import classical_sample_size
from tests.support.pages import as_shown, refusal, submit, url_of

NEXT_YEAR = timezone.now().year + 1
TABS = ("experiment-edit", "experiment-goals", "experiment-audience", "experiment-notes")
BANDIT = {
    "mode": "thompson",
    "floor": 0.0123456789,
    "ramp_cap": 0.1,
    "warm_up": 0,
    "half_life_days": 30,
    "context_by": ["device", "plan"],
}


@pytest.fixture
def draft(make_experiment):
    return make_experiment(start=False, assigned_by="browser")


@pytest.fixture
def edit(signed_in, draft):
    def post(tab, rows=None, **typed):
        response = submit(signed_in, url_of(f"experiment-{tab}", draft), rows, **typed)
        draft.refresh_from_db()
        return response

    return post


@pytest.mark.parametrize("start", [False, True])
@pytest.mark.parametrize("method", [BANDIT, {"planned_visitors": 5_000}])
def test_saving_each_tab_as_shown_changes_nothing(signed_in, make_experiment, method, start):
    experiment = make_experiment(
        start=start,
        targeting=[
            {"attribute": "url", "operator": "is", "values": ["/a,b", "/c"]},
            {"attribute": "plan", "operator": "is_set", "values": []},
        ],
        goals=[{"goal": "quit", "role": "guardrail", "limit": 0.005 if method is BANDIT else None}],
        attributes=["plan"],
        group="checkout",
        ends_at=datetime(NEXT_YEAR, 6, 1, 9, tzinfo=UTC),
        notes="Two\nlines",
        **method,
    )

    def stored():
        experiment.refresh_from_db()
        return model_to_dict(experiment), list(experiment.goals.values())

    before = stored()
    for tab in TABS:
        assert submit(signed_in, url_of(tab, experiment)).status_code == 302
    assert stored() == before


def test_a_bandits_controls_are_typed_as_percentages(edit, draft):
    edit("edit", method="thompson", floor="2", ramp_cap="10", context_by="device, plan")
    assert (draft.floor, draft.ramp_cap, draft.context_by) == (0.02, 0.1, ["device", "plan"])
    edit("edit", method="fixed")
    assert (draft.mode, draft.floor, draft.context_by) == ("fixed", None, [])


@pytest.mark.parametrize(
    ("typed", "field", "cause"),
    [
        ({"floor": "60"}, "floor", "less than or equal to 50"),
        ({"ramp_cap": "0"}, "ramp_cap", "above 0"),
        ({"warm_up": "9" * 30}, "warm_up", "less than or equal"),
        ({"half_life_days": "7", "auto_graduate": "on"}, "auto_graduate", "no one best"),
        ({"context_by": "a b"}, "context_by", "letters, digits"),
        ({"key": "a/b"}, "key", "letters, digits"),
        ({"method": "classical"}, "planned_visitors", "Fill in"),
        ({"method": "classical", "baseline": "5"}, "lift", "needs this too"),
        ({"method": "classical", "baseline": "90", "lift": "50"}, "lift", "cannot be planned"),
    ],
)
def test_an_impossible_setting_is_refused_by_name(edit, draft, typed, field, cause):
    assert cause in refusal(edit("edit", **{"method": "thompson"} | typed), field)
    assert (draft.mode, draft.key) == ("fixed", "headline")


def test_a_classical_test_works_out_its_size(edit, draft, signed_in):
    typed, size = (
        {"method": "classical", "baseline": 5, "lift": 10},
        classical_sample_size(0.05, 0.1),
    )
    shown = as_shown(signed_in, url_of("experiment-edit", draft))
    assert (
        f"{size:,}" in signed_in.post(url_of("experiment-sample-size", draft), shown | typed).text
    )
    edit("edit", **typed)
    assert draft.planned_visitors == size


def test_an_uneven_classical_test_needs_more_visitors(edit, draft):
    lifecycle.update(draft, by="", variants=[{"key": "a", "weight": 9}, {"key": "b"}])
    edit("edit", method="classical", baseline=5, lift=10)
    # The variance of a difference goes as 1/0.9 + 1/0.1, against 1/0.5 + 1/0.5.
    assert draft.planned_visitors == round(classical_sample_size(0.05, 0.1) * (1 / 0.9 + 10) / 4)


def test_a_classical_test_of_a_value_is_sized_by_its_deviation(edit, draft, project):
    lifecycle.save_goal(project, draft.goal, by="", kind="value")
    edit("edit", method="classical", baseline=150, deviation=400, lift=5)
    assert draft.planned_visitors == classical_sample_size(150, 0.05, deviation=400)


def test_goals_get_roles_and_limits_in_their_own_units(edit, draft, project):
    lifecycle.update(draft, by="", mode="thompson")
    for key, kind in (("order", "conversion"), ("quit", "conversion"), ("revenue", "value")):
        lifecycle.save_goal(project, by="", key=key, kind=kind)
    rows = [
        {"goal": "quit", "role": "guardrail", "limit": "0.5"},
        {"goal": "revenue", "role": "secondary", "value_limit": "120"},
    ]
    edit("goals", rows, goal="order", attributes="plan", window_days=14, min_effect=5)
    assert set(draft.goals.values_list("goal__key", "role", "limit")) == {
        ("order", "primary", None),
        ("quit", "guardrail", 0.005),
        ("revenue", "secondary", 120),
    }
    assert (draft.attributes, draft.window_days, draft.min_effect) == (["plan"], 14, 0.05)


def test_a_goal_listed_twice_is_refused_in_its_row(edit):
    rows = [{"role": "secondary"}, {"goal": "signup", "role": "guardrail"}]
    assert "twice" in refusal(edit("goals", rows), "goal", row=1)


def test_rules_take_a_value_on_each_line_and_custom_attributes(edit, draft):
    rows = [
        {"attribute": "url", "operator": "is", "values": "/a\r\n\r\n/b/*"},
        {"attribute": "*", "custom": "plan", "operator": "is_set", "values": "left over"},
    ]
    edit("audience", rows, group="checkout", group_share=30)
    assert draft.targeting == [
        {"attribute": "url", "operator": "is", "values": ["/a", "/b/*"]},
        {"attribute": "plan", "operator": "is_set", "values": []},
    ]
    assert (draft.group, draft.group_share) == ("checkout", 0.3)


def test_a_bad_pattern_is_refused_and_kept_as_typed(edit):
    response = edit("audience", [{"attribute": "url", "operator": "is", "values": "^/blog/.*"}])
    assert "regular expression" in refusal(response, "values", row=0)
    assert "^/blog/.*</textarea>" in response.text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2020-01-01T09:00", "has passed"),
        ("9999-12-31T23:59", "within ten years"),
        ("soon", "a date and a time"),
        ("2031-03-09T02:30", "may not exist"),
    ],
)
def test_an_impossible_time_is_refused(edit, project, typed, cause):
    project.time_zone = "America/New_York"
    project.save()
    assert cause in refusal(edit("audience", ends_at=typed), "ends_at")


def test_a_schedule_is_read_in_the_projects_zone(edit, draft, project):
    project.time_zone = "Asia/Tokyo"
    project.save()
    edit("audience", starts_at=f"{NEXT_YEAR}-06-01T09:00")
    assert draft.starts_at == datetime(NEXT_YEAR, 6, 1, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        ("example.com/blog/a?utm_source=ads", "Yes, it runs on this page for some visitors"),
        ("example.com/blog/a", "It is not set"),
        ("example.com/blogroll?utm_source=ads", "The path is “/blogroll/”"),
        ("not an address", "Enter a full address"),
    ],
)
def test_the_tester_says_whether_an_address_matches_and_why(signed_in, draft, address, answer):
    wanted = {"url": "/blog/*", "utm_source": "ads", "device": "mobile"}
    rules = [{"attribute": name, "operator": "is", "values": [v]} for name, v in wanted.items()]
    lifecycle.update(draft, by="", targeting=rules)
    assert answer in signed_in.post(url_of("experiment-test-url", draft), {"tested": address}).text
