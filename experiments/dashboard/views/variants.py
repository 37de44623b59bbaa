"""The variants of an experiment: what each shows, and its share of the visitors."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from django.forms import BoundField
from django.http import Http404, HttpResponse
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest
from accounts.models import Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard.forms.changes import as_typed, change_rows
from experiments.dashboard.forms.variants import (
    SplitForm,
    VariantForm,
    split_is_open,
    usual_weight,
    variant_rows,
)
from experiments.dashboard.refusals import refusals_as_messages
from experiments.dashboard.views.base import experiment_view, go, saved, show
from experiments.delivery.snippet import preview_url
from experiments.models import Experiment, Variant

TAB = "experiment-variants"


@dataclass(frozen=True)
class Row:
    variant: Variant
    changes: list[dict[str, Any]]
    share: float
    reach: float  # Where its part of the split's bar ends.
    weight: BoundField | None
    preview: str


@experiment_view(tab=TAB)
def variants(request: ProjectRequest, experiment: Experiment) -> HttpResponse:
    form = SplitForm(posted(request), experiment)
    if form.is_valid() and saved(request, experiment, form, form.changes()):
        return go(TAB, experiment)
    allocation = experiment.allocations.filter(context="").last()
    shares = allocation.weights if allocation else form.shares
    rows = [
        Row(v, list(map(as_typed, v.changes)), share, reach, form.weight_of(v), preview_of(v))
        for v, share, reach in zip(form.variants, shares, accumulate(shares), strict=False)
    ]
    context = {"form": form, "rows": rows, "is_open": split_is_open(experiment)}
    return show(request, "variants", experiment=experiment, **context)


@experiment_view(tab=TAB)
def variant(
    request: ProjectRequest, experiment: Experiment, variant_key: str | None = None
) -> HttpResponse:
    edited = _variant(experiment, variant_key) if variant_key else None
    form = VariantForm(posted(request), experiment, edited)
    takes_changes = experiment.assigned_by == Experiment.Assigner.BROWSER and not form.shows_locked
    stored = edited.changes if edited else []
    first = [{"type": "text"}] if takes_changes and (not edited or edited.position) else []
    rows = change_rows(posted(request) if takes_changes else None, stored or first)
    if form.is_valid() and (rows.is_valid() or not takes_changes):
        changes = [row.cleaned_data["change"] for row in rows.kept()] if takes_changes else None
        if saved(request, experiment, form, {"variants": form.variants(changes)}):
            return go(TAB, experiment)
    return show(request, "variant", experiment=experiment, variant=edited, form=form, rows=rows)


@experiment_view(Role.EDITOR, tab=TAB)
@require_POST
def remove_variant(
    request: ProjectRequest, experiment: Experiment, variant_key: str
) -> HttpResponse:
    """A draft loses the variant. After the start it is retired, and keeps its data."""
    key = _variant(experiment, variant_key).key
    others = [row for row in variant_rows(experiment) if row["key"] != key]
    rows = others if experiment.is_draft else [{"key": key, "weight": 0}]
    with refusals_as_messages(request):
        lifecycle.update(experiment, by=request.user.email, variants=rows)
    return go(TAB, experiment)


@experiment_view(Role.EDITOR, tab=TAB)
@require_POST
def restore_variant(
    request: ProjectRequest, experiment: Experiment, variant_key: str
) -> HttpResponse:
    retired = _variant(experiment, variant_key)
    if not (retired.weight or experiment.is_draft):
        rows = [{"key": retired.key, "weight": usual_weight(experiment)}]
        with refusals_as_messages(request):
            lifecycle.update(experiment, by=request.user.email, variants=rows)
    return go(TAB, experiment)


def preview_of(variant: Variant) -> str:
    experiment = variant.experiment
    has_page = experiment.assigned_by == Experiment.Assigner.BROWSER and experiment.url
    return preview_url(experiment, variant) if has_page else ""


def _variant(experiment: Experiment, key: str) -> Variant:
    for candidate in experiment.variants.all():
        if candidate.key == key:
            return candidate
    raise Http404
