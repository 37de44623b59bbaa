"""Getting an experiment ready: the checklist, the time that it will take, and code for it."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest
from accounts.models import Role
from experiments.dashboard import checklist, samples
from experiments.dashboard.duration import DurationForm
from experiments.dashboard.views.base import experiment_view, go, show
from experiments.dashboard.views.install import ignore_links
from experiments.dashboard.views.variants import preview_of
from experiments.models import Experiment, Signal


@experiment_view(tab="experiment-launch")
@require_safe
def launch(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    form = DurationForm(request.GET if "daily" in request.GET else None, experiment)
    checks = list(checklist.checks(experiment))
    variants = experiment.variants.all()
    return show(
        request,
        "launch",
        experiment=experiment,
        checks=checks,
        open_checks=sum(not check.ok for check in checks),
        previews=[(variant, link) for variant in variants if (link := preview_of(variant))],
        ignore=ignore_links(experiment.url),
        form=form,
        duration=form.duration if form.is_valid() else None,
    )


@experiment_view(tab="experiment-code")
@require_safe
def code(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    return show(request, "code", experiment=experiment, samples=samples.for_experiment(experiment))


@experiment_view(Role.EDITOR)
@require_POST
def dismiss_errors(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    checklist.signals_of(experiment, Signal.Kind.ERROR).delete()
    return go("experiment-variants", experiment)
