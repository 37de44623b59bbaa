"""A project's goals, and their events as they arrive."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard import samples
from experiments.dashboard.forms.goals import SOURCES, GoalForm, part_rows, source_of
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.views.base import show
from experiments.models import Event, Goal
from experiments.models.fields import to_datetime

LATEST_EVENTS = 50


@project_view(Role.VIEWER)
@require_safe
def goals(request: ProjectRequest, project: Project) -> HttpResponse:
    listed = project.goals.annotate(fired=Event.fired(), used=Count("uses")).order_by("key")
    return show(request, "goals", goals=[(goal, SOURCES[source_of(goal)][0]) for goal in listed])


@project_view(Role.VIEWER, write=Role.EDITOR)
def goal(request: ProjectRequest, project: Project, goal_key: str | None = None) -> HttpResponse:
    stored = _goal(project, goal_key) if goal_key else None
    edited = stored or Goal(project=project, key=request.GET.get("key", "").replace("\0", ""))
    form = GoalForm(posted(request), project, edited)
    rows = part_rows(posted(request), project, edited)
    if form.is_valid():
        with refusals_on(form):
            made = lifecycle.save_goal(
                project, stored, by=request.user.email, **form.definition(rows)
            )
            messages.success(request, f"Saved the goal “{made}”.")
            return (
                redirect(_way_back(request))
                if _way_back(request)
                else redirect("goals", project.pk)
            )
    context: dict[str, Any] = {"form": form, "rows": rows, "back": _way_back(request)}
    if stored:
        uses = stored.uses.select_related("experiment")
        context |= {"goal": stored, "uses": uses, "samples": samples.for_goal(stored)}
    return show(request, "goal", **context)


@project_view(Role.EDITOR)
@require_POST
def delete_goal(request: ProjectRequest, project: Project, goal_key: str) -> HttpResponse:
    with refusals_as_messages(request):
        lifecycle.delete_goal(_goal(project, goal_key), by=request.user.email)
        messages.success(request, "Deleted the goal. Its events are kept.")
    return redirect("goals", project.pk)


@project_view(Role.VIEWER)
@require_safe
def events(request: ProjectRequest, project: Project) -> HttpResponse:
    latest = list(Event.objects.filter(project=project).order_by("-id")[:LATEST_EVENTS])
    newest = str(latest[0].pk) if latest else "0"
    if request.GET.get("after") == newest:
        return HttpResponse(status=204)
    known = {goal.key: goal for goal in project.goals.all()}
    rows = [(event, to_datetime(event.time), known.get(event.goal)) for event in latest]
    template = "_events" if "after" in request.GET else "events"
    return show(request, template, rows=rows, newest=newest)


def _goal(project: Project, key: str) -> Goal:
    if "\0" in key:
        raise Http404
    return get_object_or_404(project.goals, key=key)


def _way_back(request: ProjectRequest) -> str:
    """The experiment's page that sent the user here, if any."""
    path = request.GET.get("next", "")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else ""
