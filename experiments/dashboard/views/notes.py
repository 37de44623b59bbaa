"""An experiment's written record, and its share link."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest
from accounts.models import Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard.forms.record import NotesForm
from experiments.dashboard.views.base import experiment_view, go, saved, show
from experiments.models import Experiment


@experiment_view()
def notes(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    form = NotesForm(posted(request), experiment)
    if form.is_valid() and saved(request, experiment, form, form.changes()):
        return go("experiment-notes", experiment)
    token = experiment.share_token
    link = token and settings.LIFTWISE_URL + reverse("shared-report", args=[token])
    return show(request, "notes", experiment=experiment, form=form, link=link)


@experiment_view(Role.EDITOR)
@require_POST
def share(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    lifecycle.share(experiment, by=request.user.email)
    return go("experiment-notes", experiment)


@experiment_view(Role.EDITOR)
@require_POST
def unshare(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    lifecycle.unshare(experiment, by=request.user.email)
    messages.success(request, "The link no longer works.")
    return go("experiment-notes", experiment)
