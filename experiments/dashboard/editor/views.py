from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, token_view
from accounts.models import Role
from experiments import lifecycle
from experiments.dashboard.editor import saving, script, tokens
from experiments.dashboard.views.base import experiment_view, go
from experiments.delivery.parsing import parse
from experiments.delivery.refusal import Refusal
from experiments.models import Experiment

MAX_BODY = 500_000


@experiment_view(Role.EDITOR)
def open_editor(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    if not experiment.opens_in_editor:
        messages.error(request, "The editor opens a draft that runs in the browser and has a page.")
        return go("experiment-variants", experiment)
    positions = dict(experiment.variants.values_list("key", "position"))
    position = positions.get(request.GET.get("variant", ""), 1)
    token = tokens.issue(tokens.Grant(request.membership, experiment, position))
    # In the fragment, the token reaches neither the site's server nor its logs.
    page = urlsplit(experiment.url)
    joint = "&" if "?" in page.fragment else page.fragment and "?"
    return redirect(
        page._replace(fragment=f"{page.fragment}{joint}liftwise-editor={token}").geturl()
    )


@token_view
@never_cache
def editor_script(request: HttpRequest, token: str) -> HttpResponse:
    try:
        source = script.editor(tokens.redeem(token), token)
    except Refusal as refusal:
        source = script.refused(refusal.message)
    return HttpResponse(source, "text/javascript; charset=utf-8")


@token_view
@csrf_exempt
@require_POST
def save(request: HttpRequest, token: str) -> HttpResponse:
    try:
        response = JsonResponse({"goals": script.goals_of(_saved(request, token))})
    except Refusal as refusal:
        response = JsonResponse(refusal.body(), status=refusal.status)
    response["Access-Control-Allow-Origin"] = "*"
    return response


def _saved(request: HttpRequest, token: str) -> Experiment:
    grant = tokens.redeem(token)
    if len(body := request.read(MAX_BODY + 1)) > MAX_BODY:
        raise Refusal(413, None, f"The editor saves at most {MAX_BODY:,} bytes at once.")
    try:
        saving.save(grant, parse(body, saving.Changes | saving.PickedGoal))  # type: ignore[arg-type]
    except ValidationError as error:
        raise Refusal(400, None, " ".join(error.messages)) from error
    except lifecycle.StateError as error:
        raise Refusal(409, None, str(error)) from error
    return grant.experiment


urlpatterns = [
    path("p/<int:project_id>/experiments/<str:key>/editor/", open_editor, name="editor"),
    path("editor/<str:token>.js", editor_script),
    path("editor/<str:token>", save, name="editor-save"),
]
