from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import BaseForm
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.analysis.ranking import Standings
from experiments.dashboard.forms.base import key_from
from experiments.dashboard.ranking.forms import MoreItemsForm, RankingForm
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.views.base import experiment_view, go
from experiments.models import Experiment

PAGE_SIZE = 50


@project_view(Role.EDITOR)
def new_ranking(request: ProjectRequest, project: Project) -> HttpResponse:
    form = RankingForm(posted(request), request.FILES or None)
    if form.is_valid():
        given = {name: form.cleaned_data[name] for name in ("name", "goal", "assigned_by")}
        key = lifecycle.unused_key(project, key_from(given["name"], "ranking"))
        with refusals_on(form):
            ranking = lifecycle.create_ranking(
                project, by=request.user.email, key=key, items=form.all_items, **given
            )
            return go("ranking-items", ranking)
    return _show(request, "new", form)


@experiment_view()
def items(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    if experiment.mode != Experiment.Mode.RANKING:
        return go("experiment", experiment)
    form = MoreItemsForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            replace = form.cleaned_data["replace"]
            lifecycle.change_items(
                experiment, by=request.user.email, add=form.all_items, replace=replace
            )
            messages.success(request, "Saved.")
            return go("ranking-items", experiment)
    rows, words = Standings.of(experiment).rows(), request.GET.get("q", "").strip()
    found = [row for row in rows if words.casefold() in f"{row['key']} {row['name']}".casefold()]
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"experiment": experiment, "page": page, "words": words, "total": len(rows)}
    return _show(request, "items", form, **context)


@experiment_view(Role.EDITOR)
@require_POST
def remove_item(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    key = request.POST.get("item", "")
    with refusals_as_messages(request):
        lifecycle.change_items(experiment, by=request.user.email, add={}, remove=[key])
        messages.success(request, "Removed. If you add it again, it has its results back.")
    return go("ranking-items", experiment)


def _show(request: ProjectRequest, page: str, form: BaseForm, /, **context: Any) -> HttpResponse:
    status = 400 if form.is_bound else 200
    return render(request, f"ranking/{page}.html", {"form": form, **context}, status=status)
