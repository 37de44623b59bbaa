"""Getting an experiment ready: the checklist, the time that it will take, and code for it."""

import math
from typing import Any

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest
from accounts.models import Role
from experiments.dashboard import checklist, samples
from experiments.dashboard.forms.fields import PercentField
from experiments.dashboard.forms.method import unevenness
from experiments.dashboard.views.base import experiment_view, go, show
from experiments.dashboard.views.install import ignore_links
from experiments.dashboard.views.variants import preview_of
from experiments.models import Experiment, Goal, Signal
from experiments.stats import plan

MIN_DAILY = 1e-6


class DurationForm(forms.Form):
    daily = forms.IntegerField(label="Visitors a day", min_value=1, max_value=10**9)
    rate = PercentField(label="Conversion rate today", min_value=0.001, max_value=99)
    lift = PercentField(label="Lift you hope for", min_value=0.1, max_value=1_000, initial=0.1)


@experiment_view(tab="experiment-launch")
@require_safe
def launch(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    form = DurationForm(request.GET if "daily" in request.GET else None)
    if experiment.is_classical:
        del form.fields["rate"], form.fields["lift"]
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
        duration=_duration(experiment, form) if form.is_valid() and variants else None,
        plans_by_value=experiment.goal.kind != Goal.Kind.CONVERSION,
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


def _duration(experiment: Experiment, form: DurationForm) -> dict[str, Any] | None:
    given = form.cleaned_data
    part = experiment.traffic * (experiment.group_share if experiment.group else 1)
    daily = given["daily"] * part
    weights = [variant.weight for variant in experiment.variants.all() if variant.weight]
    if daily < MIN_DAILY or len(weights) < 2:
        form.add_error(None, "It would never end: two variants need a share of the visitors.")
        return None
    if planned := experiment.planned_visitors:
        return {"visitors": planned, "days": math.ceil(planned / daily), "part": part}
    lift = -given["lift"] if experiment.goal.lower_is_better else given["lift"]
    slower = unevenness(weights)
    try:
        even = plan(given["rate"], lift, daily_visitors=daily / slower, variants=len(weights))
    except ValueError as error:
        form.add_error("lift", f"This cannot be planned: {error}.")
        return None
    return {
        "visitors": round(even.visitors * slower),
        "days": even.days,
        "part": part,
        "plan": even,
    }
