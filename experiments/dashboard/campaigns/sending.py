"""A campaign's page, and the steps of sending it."""

from django.contrib import messages
from django.http import HttpResponse
from django.views.decorators.http import require_POST, require_safe

from accounts.access import ProjectRequest
from accounts.models import Role
from experiments.dashboard.campaigns.base import campaign_view, show
from experiments.dashboard.campaigns.forms import ListForm, SendForm
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.views.base import go
from experiments.integrations.email import drafts, sending, states
from experiments.integrations.email.progress import progress_of
from experiments.models.campaign import Campaign

DONE = {
    "pause": "Sending is paused.",
    "resume": "Sending has resumed.",
    "stop": "Sending has stopped.",
    "next": "The next wave is starting.",
    "retry": "The refused recipients will be tried again.",
}


@campaign_view(Role.VIEWER)
@require_safe
def campaign_page(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    return _page(request, campaign, SendForm())


@campaign_view()
@require_POST
def send(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    form = SendForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            states.send(campaign, by=request.user.email, at=form.cleaned_data["at"])
            return go("campaign", campaign.experiment)
    return _page(request, campaign, form)


@campaign_view()
@require_POST
def step(request: ProjectRequest, campaign: Campaign, name: str) -> HttpResponse:
    with refusals_as_messages(request):
        states.STEPS[name](campaign, by=request.user.email)
        messages.success(request, DONE[name])
    return go("campaign", campaign.experiment)


@campaign_view()
@require_POST
def send_test(request: ProjectRequest, campaign: Campaign) -> HttpResponse:
    to = request.POST.get("to", "")
    with refusals_as_messages(request):
        sending.send_test(campaign, to, by=request.user.email)
        messages.success(request, f"Sent every variant to {to}.")
    return go("campaign", campaign.experiment)


def _page(request: ProjectRequest, campaign: Campaign, form: SendForm) -> HttpResponse:
    return show(
        request,
        "draft" if campaign.is_draft else "progress",
        campaign=campaign,
        experiment=campaign.experiment,
        variants=campaign.experiment.variants.select_related("message"),
        progress=progress_of(campaign),
        obstacles=drafts.obstacles(campaign) if campaign.is_draft else [],
        cautions=drafts.cautions(campaign),
        form=form,
        list_form=ListForm(),
    )
