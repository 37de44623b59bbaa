"""The admin changes experiments and goals only through the lifecycle."""

import re

import pytest

from accounts.models import ApiKey, AuditEntry, Organisation, Project, User
from experiments.models import Experiment, Goal

LIST = "/admin/experiments/experiment/"


@pytest.fixture
def operator(client, db):
    client.force_login(User.objects.create_superuser("operator@example.com"))
    return client


def submit(client, url, **changes):
    """Send the page's form as a browser would, with `changes` typed in."""
    context = client.get(url).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset]
    data = {}
    for field in (field for form in forms for field in form):
        if field.value() not in (None, False) or (
            field.value() == 0 and field.widget_type == "number"
        ):
            data[field.html_name] = field.value()
        elif field.name in ("TOTAL_FORMS", "INITIAL_FORMS"):
            data[field.html_name] = 0
    return client.post(url, data | {k.replace("__", "-"): v for k, v in changes.items()})


def act(client, action, experiment):
    return client.post(LIST, {"action": action, "_selected_action": experiment.pk}, follow=True)


@pytest.fixture
def draft(operator, project):
    fields = {"project": project.pk, "key": "hero", "name": "Hero", "primary_goal": "signup"}
    page = submit(operator, f"{LIST}add/", **fields, variants__0__key="a", variants__1__key="b")
    assert page.status_code == 302
    return Experiment.objects.get()


def edit(client, experiment, **changes):
    return submit(client, f"{LIST}{experiment.pk}/change/", **changes)


def test_a_new_experiment_is_a_whole_draft(draft):
    assert (draft.status, draft.goal.key, draft.report.experiment) == ("draft", "signup", draft)
    assert list(draft.variants.values_list("position", "key")) == [(0, "a"), (1, "b")]
    assert str(AuditEntry.objects.last()) == "operator@example.com created experiment “hero”"


def test_a_refused_experiment_keeps_what_was_typed_and_stores_nothing(operator, project):
    fields = {"project": project.pk, "key": "hero", "name": "Lonely", "primary_goal": "signup"}
    page = submit(operator, f"{LIST}add/", **fields, variants__0__key="a", variants__TOTAL_FORMS=1)
    assert "2 to 100 variants" in page.text
    assert "Lonely" in page.text
    assert not Experiment.objects.exists()
    assert not Goal.objects.exists()


def test_actions_take_the_lifecycle_s_steps_and_show_its_refusals(operator, draft):
    assert "cannot be paused" in act(operator, "pause", draft).text
    act(operator, "start", draft)
    assert draft.allocations.get().weights == [0.5, 0.5]
    assert "Only a draft" in act(operator, "delete", draft).text
    act(operator, "finish", draft)
    assert Experiment.objects.get().status == "finished"


def test_editing_weights_in_mid_run_publishes_an_allocation(operator, draft):
    act(operator, "start", draft)
    edit(operator, draft, variants__1__weight=3, traffic=0.5, status="draft", window_days=1)
    assert draft.allocations.last().weights == [0.25, 0.75]
    draft.refresh_from_db()
    assert (draft.traffic, draft.status, draft.window_days) == (0.5, "running", 7)


@pytest.mark.parametrize(
    "change", [{"variants__1__payload": "1"}, {"variants__1__key": "c"}, {"primary_goal": "other"}]
)
def test_a_running_experiment_cannot_be_made_into_another(operator, draft, change):
    act(operator, "start", draft)
    before = list(draft.variants.values())
    assert "cannot change after the start" in edit(operator, draft, name="New", **change).text
    assert list(draft.variants.values()) == before
    assert Experiment.objects.get().name == "Hero"


def test_a_draft_s_variants_are_replaced(operator, draft):
    added = {"variants__TOTAL_FORMS": 3, "variants__2__key": "c", "variants__2__weight": 1}
    edit(operator, draft, variants__0__DELETE="on", targeting="", **added)
    assert list(draft.variants.values_list("position", "key")) == [(0, "b"), (1, "c")]


def test_goals_follow_the_lifecycle_s_rules(operator, project):
    url, fields = "/admin/experiments/goal/add/", {"project": project.pk, "key": "order"}
    assert "at least one goal" in submit(operator, url, **fields, kind="mix").text
    submit(operator, url, **fields, kind="value")
    submit(operator, f"/admin/experiments/goal/{Goal.objects.get().pk}/change/", name="Order")
    assert list(project.goals.values_list("name", "kind")) == [("Order", "value")]
    assert "name of goal “order”" in AuditEntry.objects.last().action


def test_no_tenant_s_text_stands_where_the_admin_s_theme_evaluates(
    operator, project, make_experiment
):
    """The theme's Alpine runs these attributes as code, which escaping HTML does not prevent."""
    text = "tenants'text"
    project.name = project.organisation.name = text
    project.save(), project.organisation.save()
    ApiKey.issue(project, text, actor="tests")
    make_experiment(variants=[{"key": k, "name": text} for k in "ab"], name=text, notes=text)
    Goal.objects.update(name=text)
    for model in (Organisation, Project, ApiKey, AuditEntry, Experiment, Goal):
        listing = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for path in (listing, f"{listing}{model.objects.first().pk}/change/"):
            page = operator.get(path).text
            evaluated = re.findall(r"""\s(?:x-|hx-on|@|:)[\w:.-]+=("[^"]*"|'[^']*')""", page)
            assert evaluated
            assert "tenants" in page
            assert [code for code in evaluated if "tenants" in code] == []
