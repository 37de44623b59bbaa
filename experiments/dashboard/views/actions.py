"""The steps of an experiment's life."""

from collections.abc import Callable

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, View
from accounts.models import Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.analysis.refresh import current_report
from experiments.dashboard.forms.record import FinishForm
from experiments.dashboard.navigation import first_tab
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.report.layout import advised_rollout
from experiments.dashboard.views.base import experiment_view, go, show
from experiments.models import Experiment


def step(take: Callable[..., object], done: str) -> View:
    """The view of a button that takes one step of the lifecycle."""

    def view(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
        with refusals_as_messages(request):
            take(experiment, by=request.user.email)
            messages.success(request, done)
        return go(first_tab(experiment), experiment)

    return experiment_view(Role.EDITOR)(require_POST(view))


def copy(make: Callable[..., Experiment], done: str) -> View:
    """The view of a button that makes a new draft from an experiment."""

    def view(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
        with refusals_as_messages(request):
            draft = make(experiment, by=request.user.email)
            messages.success(request, done)
            return go("experiment-variants", draft)
        return go("experiment", experiment)

    return experiment_view(Role.EDITOR)(require_POST(view))


@experiment_view(Role.EDITOR)
@require_POST
def delete(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    with refusals_as_messages(request):
        lifecycle.delete(experiment, by=request.user.email)
        messages.success(request, f"Deleted the draft “{experiment}”.")
    return redirect("experiments", experiment.project_id)


@experiment_view(Role.EDITOR)
def finish(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    if experiment.is_draft:
        return go(first_tab(experiment), experiment)
    report = current_report(experiment)
    verdict, harmed = report.get("verdict", {}), experiment.report.harmed
    form = FinishForm(posted(request), experiment)
    advised = advised_rollout(report) if experiment.variants.all() else None
    chosen = experiment.rollout.key if experiment.rollout else advised
    form.initial["rollout"] = request.GET.get("rollout", chosen)
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            by, given = request.user.email, form.cleaned_data
            lifecycle.finish(
                experiment, by=by, rollout=given.get("rollout"), override=given["override"]
            )
            lifecycle.update(experiment, by=by, **form.changes())
            messages.success(request, "The experiment is finished.")
            return go("experiment", experiment)
        experiment.refresh_from_db()
    results = {variant["key"]: variant for variant in report.get("variants", ())}
    options = [(v, results.get(v.key), harmed.get(v.key)) for v in experiment.variants.all()]
    context = {"form": form, "options": options, "verdict": verdict, "harmed": harmed}
    classical = report.get("classical")
    return show(request, "finish", experiment=experiment, classical=classical, **context)
