"""What the pages of campaigns have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.access import ProjectRequest, View
from accounts.models import Role
from experiments.dashboard.views.base import experiment_view
from experiments.integrations.email.uploads import Upload
from experiments.models import Experiment

PAGE_SIZE = 50


def campaign_view(role: Role = Role.EDITOR) -> Callable[[View], View]:
    """Calls `view(request, campaign, **kwargs)`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def found(request: ProjectRequest, experiment: Experiment, **kwargs: Any) -> Any:
            if not hasattr(experiment, "campaign"):
                raise Http404
            return view(request, experiment.campaign, **kwargs)

        return experiment_view(role)(found)

    return decorate


def show(request: ProjectRequest, template: str, **context: Any) -> HttpResponse:
    status = 400 if request.method == "POST" and "more" not in request.POST else 200
    return render(request, f"campaigns/{template}.html", context, status=status)


def tell(request: ProjectRequest, upload: Upload) -> None:
    counts = {"added": upload.added, "already listed": upload.repeated, "skipped": upload.skipped}
    told = ", ".join(f"{n:,} {what}" for what, n in counts.items() if n or what == "added")
    messages.success(request, f"Addresses: {told}.")
    if upload.notes:
        messages.warning(request, " ".join(upload.notes))
