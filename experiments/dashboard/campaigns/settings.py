"""What all of a project's campaigns share: the mail server and the suppression list."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments.dashboard.campaigns.base import PAGE_SIZE, show, tell
from experiments.dashboard.campaigns.forms import MailerForm, SearchForm, SuppressForm
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.integrations.email import lists, mailers, suppressions


@project_view(Role.ADMIN)
@sensitive_post_parameters("password")
def mail_server(request: ProjectRequest, project: Project) -> HttpResponse:
    form = MailerForm(posted(request), instance=mailers.mailer_of(project.pk))
    if form.is_valid():
        with refusals_on(form):
            mailers.save(project, by=request.user.email, **form.cleaned_data)
            messages.success(request, "Saved. Try it with a campaign's test message.")
            return redirect("mail-server", project.pk)
    endpoint = settings.LIFTWISE_URL + reverse("ses-events", args=[project.public_key])
    return show(request, "server", form=form, endpoint=endpoint)


@project_view(Role.EDITOR)
def suppression_list(request: ProjectRequest, project: Project) -> HttpResponse:
    form = SuppressForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            tell(request, lists.add_suppressions(project, form.source(), by=request.user.email))
            return redirect("suppressions", project.pk)
    search, rows = SearchForm(request.GET), project.suppressions.all()
    if search.is_valid():
        with refusals_on(search):
            rows = lists.matching(rows, project.pk, **search.cleaned_data)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "search": search, "page": page, "liftable": suppressions.LIFTABLE}
    return show(request, "suppressions", **context)


@project_view(Role.EDITOR)
@require_POST
def lift(request: ProjectRequest, project: Project, suppression_id: int) -> HttpResponse:
    suppression = get_object_or_404(project.suppressions, pk=suppression_id)
    with refusals_as_messages(request):
        suppressions.lift(suppression, by=request.user.email)
        messages.success(request, f"{suppression} can be mailed again.")
    return redirect("suppressions", project.pk)
