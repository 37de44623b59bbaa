import hashlib

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.access import ProjectRequest, token_view
from experiments.analysis.refresh import current_report
from experiments.analysis.report import Json
from experiments.dashboard.views.base import experiment_view, go
from experiments.models import Experiment


@experiment_view()
@require_safe
@never_cache
def report(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    if experiment.is_draft:
        return go("experiment-launch", experiment)
    return _page(request, experiment, "report/page.html", can_act=request.membership.can_edit)


@token_view
@require_safe
@never_cache
def shared(request: HttpRequest, token: str) -> HttpResponse:
    experiment = get_object_or_404(Experiment, share_token=token)
    with timezone.override(experiment.project.time_zone):
        response = _page(request, experiment, "report/shared.html", can_act=False)
    response["X-Robots-Tag"] = "noindex"
    return response


def _page(
    request: HttpRequest, experiment: Experiment, template: str, *, can_act: bool
) -> HttpResponse:
    """With `?since=VERSION`, only the report, and only if it has changed."""
    current = current_report(experiment)
    version = _version(current)
    if request.GET.get("since") == version:
        return HttpResponse(status=204)
    context = {
        "experiment": experiment,
        "report": current,
        "version": version,
        "can_act": can_act,
    }
    return render(request, "report/live.html" if "since" in request.GET else template, context)


def _version(report: Json) -> str:
    content = msgspec.json.encode(report | {"computed_at": None}, order="sorted")
    return hashlib.sha256(content).hexdigest()[:16]
