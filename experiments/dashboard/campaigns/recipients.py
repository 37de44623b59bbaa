"""A campaign's list: adding to it, looking through it, and taking it away as a file."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest
from accounts.views.refusals import posted
from experiments.dashboard.campaigns.base import PAGE_SIZE, campaign_view, show, tell
from experiments.dashboard.campaigns.forms import ListForm, RecipientSearchForm
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.views.base import go
from experiments.integrations.email import exports, lists
from experiments.models.campaign import Campaign


@campaign_view()
def recipients(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    form = ListForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"].file
            tell(request, lists.add_recipients(campaign, file, by=request.user.email))
            return go("campaign", campaign.experiment)
    search, rows = RecipientSearchForm(request.GET), campaign.recipients.order_by("id")
    if search.is_valid():
        with refusals_on(search):
            rows = lists.matching(rows, request.project.pk, **search.cleaned_data)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    keys = {variant.position: variant.key for variant in campaign.experiment.variants.all()}
    return show(
        request,
        "recipients",
        campaign=campaign,
        experiment=campaign.experiment,
        list_form=form,
        search=search,
        page=page,
        rows=[(row, keys.get(row.variant, "")) for row in page],  # type: ignore[arg-type]
    )


@campaign_view()
@require_POST
def clear(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    with refusals_as_messages(request):
        lists.clear_recipients(campaign, by=request.user.email)
        messages.success(request, "Removed all recipients.")
    return go("campaign", campaign.experiment)


@campaign_view()
@require_safe
def outcomes(request: ProjectRequest, campaign: Campaign, format: str) -> HttpResponseBase:
    return exports.export_outcomes(campaign, format)


@campaign_view()
@require_safe
def wave(request: ProjectRequest, campaign: Campaign, number: str, format: str) -> HttpResponseBase:
    with refusals_as_messages(request):
        return exports.export_wave(get_object_or_404(campaign.waves, number=number), format)
    return go("campaign", campaign.experiment)
