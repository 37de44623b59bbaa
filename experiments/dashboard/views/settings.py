"""The tabs that edit an experiment's settings."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest
from accounts.models import Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard.forms.audience import AudienceForm, TesterForm, rule_rows, rules_of
from experiments.dashboard.forms.measures import MeasuresForm, other_goal_rows
from experiments.dashboard.forms.method import MethodForm
from experiments.dashboard.same_page import is_in_url, judge_url
from experiments.dashboard.views.base import experiment_view, go, saved, show
from experiments.models import Experiment
from experiments.models.rules import BUILT_IN_ATTRIBUTES, CHOICES, parse_rules


@experiment_view(tab="experiment-edit")
def method(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    form = MethodForm(posted(request), experiment)
    if form.is_valid() and saved(request, experiment, form, form.changes()):
        return go("experiment-edit", experiment)
    return show(request, "method", experiment=experiment, form=form)


@experiment_view(Role.EDITOR)
@require_POST
def sample_size(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    """What saving the settings as they are typed would plan."""
    form = MethodForm(request.POST, experiment)
    planned = form.cleaned_data.get("planned_visitors") if form.is_valid() else None
    return render(request, "dashboard/_sample_size.html", {"planned": planned})


@experiment_view()
def measures(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    goals = {goal.key: goal for goal in experiment.project.goals.all()}
    form = MeasuresForm(posted(request), experiment, goals)
    rows = other_goal_rows(posted(request), experiment, goals)
    if form.is_valid() and rows.is_valid():
        changes = form.changes() | {"goals": [row.cleaned_data for row in rows.kept()]}
        if saved(request, experiment, form, changes, goals=rows.kept()):
            return go("experiment-goals", experiment)
    return show(request, "measures", experiment=experiment, form=form, rows=rows)


@experiment_view(tab="experiment-audience")
def audience(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    is_open = "targeting" in lifecycle.editable_fields(experiment)
    form, rows = AudienceForm(posted(request), experiment), rule_rows(posted(request), experiment)
    if form.is_valid() and rows.is_valid():
        changes = form.changes() | {"targeting": rules_of(rows)}
        if saved(request, experiment, form, changes):
            return go("experiment-audience", experiment)
    grouped = experiment.project.experiments.exclude(group="").exclude(status="finished")
    return show(
        request,
        "audience",
        experiment=experiment,
        form=form,
        rows=rows,
        locked=not (is_open and request.membership.can_edit),
        tester=TesterForm(initial={"tested": experiment.url}),
        rule_choices=[(BUILT_IN_ATTRIBUTES[name], known) for name, known in CHOICES.items()],
        grouped=grouped.order_by("group", "pk"),
    )


@experiment_view(write=Role.VIEWER)
@require_POST
def test_url(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    """Judges the rules as they are typed, or the saved ones where the form is locked."""
    form, rows = TesterForm(request.POST), rule_rows(request.POST, experiment)
    is_typed = rows.management_form.is_valid()
    context: dict[str, object] = {"form": form, "rows": rows if is_typed else None}
    if (
        form.is_valid()
        and (url := form.cleaned_data["tested"])
        and (rows.is_valid() or not is_typed)
    ):
        rules = parse_rules(rules_of(rows) if is_typed else experiment.targeting)
        findings = judge_url(rules, url)
        context |= {
            "tested": True,
            "findings": findings,
            "matches": all(finding.holds for finding in findings),
            "others": [rule for rule in rules if not is_in_url(rule)],
        }
    return render(request, "dashboard/_tester.html", context)
