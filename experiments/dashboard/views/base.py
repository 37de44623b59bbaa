"""What the pages of an experiment have in common."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import ProjectRequest, View, project_view
from accounts.models import Project, Role
from experiments import lifecycle
from experiments.dashboard.navigation import first_tab, tab_names
from experiments.dashboard.refusals import refusals_on
from experiments.models import Experiment


def experiment_view(
    role: Role = Role.VIEWER, write: Role = Role.EDITOR, tab: str | None = None
) -> Callable[[View], View]:
    """For `/p/<project_id>/experiments/<key>/...`: calls `view(request, experiment, **kwargs)`.

    An experiment that does not have the view's `tab` opens at its first one instead.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def found(request: ProjectRequest, project: Project, key: str, **kwargs: Any) -> Any:
            if "\0" in key:  # PostgreSQL refuses even to look for one.
                raise Http404
            experiments = project.experiments.prefetch_related("goals__goal", "variants")
            experiment = get_object_or_404(experiments, key=key)
            if tab and tab not in tab_names(experiment):
                return _elsewhere(request, go(first_tab(experiment), experiment))
            return view(request, experiment, **kwargs)

        return project_view(role, write=write)(found)

    return decorate


def _elsewhere(request: ProjectRequest, redirection: HttpResponse) -> HttpResponse:
    """htmx would follow a redirect and put the new page inside a part of the old one."""
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": redirection["Location"]})
    return redirection


def show(request: ProjectRequest, template: str, **context: Any) -> HttpResponse:
    """A page. A post that comes here was refused, since one that succeeds redirects."""
    status = 400 if request.method == "POST" else 200
    return render(request, f"dashboard/{template}.html", context, status=status)


def go(name: str, experiment: Experiment) -> HttpResponse:
    return redirect(name, experiment.project_id, experiment.key)


def saved(
    request: ProjectRequest,
    experiment: Experiment,
    form: BaseForm,
    changes: Mapping[str, Any],
    **rows: Sequence[BaseForm],
) -> bool:
    """Update the experiment, or put the refusal on the form."""
    with refusals_on(form, **rows):
        lifecycle.update(experiment, by=request.user.email, **changes)
        messages.success(request, "Saved.")
        return True
    experiment.refresh_from_db()  # It still holds what was refused.
    return False
