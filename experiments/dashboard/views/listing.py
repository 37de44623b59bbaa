"""The list of experiments, and the way to a new one."""

from dataclasses import dataclass

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.access import ProjectRequest, UserRequest, project_view, signed_in_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments.analysis.report import Json
from experiments.dashboard.forms.creation import CreationForm
from experiments.dashboard.navigation import first_tab
from experiments.dashboard.refusals import refusals_on
from experiments.dashboard.report.layout import state_badge
from experiments.dashboard.views.base import go, show
from experiments.models import Experiment, Signal

PAGE_SIZE = 25
SEARCHED = ("name", "key", "url", "hypothesis", "notes", "decision")
FILTERS = {
    "all": Q(archived=False),
    **{status: Q(archived=False, status=status) for status in Experiment.Status.values},
    "archived": Q(archived=True),
}


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    show = forms.ChoiceField(required=False, choices=[(name, name) for name in FILTERS])


@dataclass(frozen=True)
class Row:
    experiment: Experiment
    summary: str
    visitors: int | None
    state: str
    tone: str
    first_tab: str


@signed_in_view
@require_safe
def home(request: UserRequest) -> HttpResponse:
    project = request.user.projects().first()
    return redirect("experiments", project.pk) if project else redirect("accounts:start")


@project_view(Role.VIEWER)
@require_safe
def experiments(request: ProjectRequest, project: Project) -> HttpResponse:
    form = SearchForm(request.GET)
    form.is_valid()
    words, chosen = form.cleaned_data.get("q", ""), form.cleaned_data.get("show") or "all"
    found = project.experiments.all()
    for word in words.split():
        found = found.filter(Q.create([(f"{f}__icontains", word) for f in SEARCHED], Q.OR))
    counts = found.aggregate(**{f"{name}_": Count("pk", filter=q) for name, q in FILTERS.items()})
    listed = found.filter(FILTERS[chosen]).select_related("report", "rollout", "campaign")
    page = Paginator(listed.prefetch_related("goals__goal"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    return show(
        request,
        "experiments",
        rows=[_row(experiment) for experiment in page],
        page=page,
        words=words,
        chosen=chosen,
        counts={name: counts[f"{name}_"] for name in FILTERS},
        is_new=not words and not any(counts.values()),
        demo=request.user.projects().filter(is_demo=True).exclude(pk=project.pk).first(),
        tag_seen=project.signals.filter(kind=Signal.Kind.TAG).exists(),
    )


@project_view(Role.EDITOR)
def new_experiment(request: ProjectRequest, project: Project) -> HttpResponse:
    form = CreationForm(posted(request), project)
    if form.is_valid():
        with refusals_on(form):
            return go("experiment-variants", form.save(request.user.email))
    return show(request, "new_experiment", form=form)


def _row(experiment: Experiment) -> Row:
    report: Json = {} if experiment.is_draft else experiment.report.data
    summary = report.get("verdict", {}).get("summary", "")
    visitors = sum(v["visitors"] for v in report["variants"]) if report.get("variants") else None
    return Row(experiment, summary, visitors, *_badge(report), first_tab(experiment))


def _badge(report: Json) -> tuple[str, str]:
    """The report's own badge, if it is news. A ranking has none."""
    if report.get("harmed"):
        return "Guardrail harmed", "bad"
    if "goals" in report:
        label, tone = state_badge(report)
        if report["verdict"]["state"] != "collecting" or tone != "info":
            return label, tone
    healthy = all(check["ok"] for check in report.get("health", ()))
    return ("", "") if healthy else ("Needs attention", "warn")
