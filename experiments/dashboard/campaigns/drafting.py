"""Listing and writing campaigns."""

from collections.abc import Callable
from functools import partial

from csp.decorators import csp
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments import lifecycle
from experiments.dashboard.campaigns import forms
from experiments.dashboard.campaigns.base import PAGE_SIZE, campaign_view, show
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.views.base import go
from experiments.integrations.email import composing, drafts
from experiments.models.campaign import Campaign

# The sandbox gives the message an origin of its own, with no scripts or forms.
PREVIEW_POLICY = {
    "sandbox": True,
    "default-src": ["'none'"],
    "img-src": ["https:", "data:"],
    "style-src": ["'unsafe-inline'"],
    "frame-ancestors": ["'self'"],
}


@project_view(Role.VIEWER)
@require_safe
def campaigns(request: ProjectRequest, project: Project) -> HttpResponse:
    rows = Campaign.objects.filter(experiment__project=project, experiment__archived=False)
    pages = Paginator(rows.select_related("experiment"), PAGE_SIZE)
    return show(request, "list", page=pages.get_page(request.GET.get("page")))


@project_view(Role.EDITOR)
def new(request: ProjectRequest, project: Project) -> HttpResponse:
    copied = request.GET.get("copy", "")
    sources = Campaign.objects.filter(experiment__project=project)
    source = sources.filter(experiment__key=copied).first() if copied.isprintable() else None
    return _write(request, source, partial(drafts.create, project), None)


@campaign_view()
def edit(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    if not campaign.is_draft:
        messages.error(request, "A campaign cannot be edited once sending has begun.")
        return go("campaign", campaign.experiment)
    return _write(request, campaign, partial(drafts.update, campaign), campaign)


@campaign_view()
@require_POST
def delete(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    with refusals_as_messages(request):
        lifecycle.delete(campaign.experiment, by=request.user.email)
        messages.success(request, "Deleted the draft.")
    return redirect("campaigns", request.project.pk)


@campaign_view()
@require_safe
@xframe_options_sameorigin
@csp(PREVIEW_POLICY)  # type: ignore[arg-type]
def preview(request: ProjectRequest, campaign: Campaign, position: int) -> HttpResponse:
    if (said := composing.contents_of(campaign).get(position)) is None:
        raise Http404
    return HttpResponse(composing.html_of(said, composing.sample_values(campaign, said)))


def _write(
    request: ProjectRequest,
    source: Campaign | None,
    save: Callable[..., Campaign],
    campaign: Campaign | None,
) -> HttpResponse:
    form = forms.CampaignForm(posted(request), request.project, source)
    rows = forms.message_forms(posted(request), source)
    if "more" in request.POST:
        form.errors.clear()
        rows.append(forms.MessageForm(prefix=f"v{len(rows)}"))
        rows[-1].fields["subject"].widget.attrs["autofocus"] = True
    elif all([each.is_valid() for each in (form, *rows)]):  # noqa: C419  Each must be cleaned.
        kept = forms.written(rows)
        with refusals_on(form, variants=kept):
            saved = save(
                by=request.user.email, variants=forms.as_variants(kept), **form.cleaned_data
            )
            return go("campaign", saved.experiment)
    lettered = [(chr(ord("A") + index), row) for index, row in enumerate(rows)]
    room = len(rows) < drafts.MAX_VARIANTS
    return show(request, "edit", form=form, rows=lettered, room=room, campaign=campaign)
