"""A project's webhooks, and each member's choice of email alerts."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role
from accounts.views.refusals import posted
from experiments.dashboard.refusals import refusals_as_messages, refusals_on
from experiments.dashboard.webhooks.forms import NewWebhookForm, WebhookForm
from experiments.integrations.notices import alerts
from experiments.integrations.webhooks import endpoints

PAGE_SIZE = 20


@project_view(Role.VIEWER)
def alert_choice(request: ProjectRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        alerts.set_wanted(project, request.membership, "wanted" in request.POST)
        messages.success(request, "Saved.")
        return redirect("alerts", project.pk)
    muted = project.mutes.filter(membership=request.membership).exists()
    context = {"wanted": not muted, "sends_mail": settings.SENDS_MAIL}
    return render(request, "webhooks/alerts.html", context)


@project_view(Role.ADMIN)
def webhooks(request: ProjectRequest, project: Project) -> HttpResponse:
    form = NewWebhookForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            webhook = endpoints.save(project, by=request.user.email, **form.cleaned_data)
            return redirect("webhook", project.pk, webhook.pk)
    context = {"form": form, "webhooks": project.webhooks.all()}
    return render(request, "webhooks/list.html", context, status=400 if form.errors else 200)


@project_view(Role.ADMIN)
@never_cache
def webhook_page(request: ProjectRequest, project: Project, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(project.webhooks, pk=webhook_id)
    stored = {name: getattr(webhook, name) for name in endpoints.FIELDS}
    form = WebhookForm(posted(request), initial=stored)
    if form.is_valid():
        with refusals_on(form):
            endpoints.save(project, webhook, by=request.user.email, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("webhook", project.pk, webhook.pk)
    page = Paginator(webhook.deliveries.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "webhook": webhook,
        "form": form,
        "secret": endpoints.secret_of(webhook),
        "page": page,
        "waiting": webhook.enabled and any(not delivery.attempts for delivery in page),
    }
    return render(request, "webhooks/webhook.html", context, status=400 if form.errors else 200)


@project_view(Role.ADMIN)
@require_POST
def send_test(request: ProjectRequest, project: Project, webhook_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        endpoints.send_test(get_object_or_404(project.webhooks, pk=webhook_id))
    return redirect("webhook", project.pk, webhook_id)


@project_view(Role.ADMIN)
@require_POST
def resend(
    request: ProjectRequest, project: Project, webhook_id: int, delivery_id: int
) -> HttpResponse:
    webhook = get_object_or_404(project.webhooks, pk=webhook_id)
    with refusals_as_messages(request):
        endpoints.resend(get_object_or_404(webhook.deliveries, pk=delivery_id))
    return redirect("webhook", project.pk, webhook_id)


@project_view(Role.ADMIN)
@require_POST
def rotate(request: ProjectRequest, project: Project, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(project.webhooks, pk=webhook_id)
    endpoints.rotate_secret(webhook, by=request.user.email)
    messages.success(request, "There is a new secret. The old one also signs for a day.")
    return redirect("webhook", project.pk, webhook_id)


@project_view(Role.ADMIN)
@require_POST
def delete(request: ProjectRequest, project: Project, webhook_id: int) -> HttpResponse:
    endpoints.delete(get_object_or_404(project.webhooks, pk=webhook_id), by=request.user.email)
    messages.success(request, "Deleted the webhook.")
    return redirect("webhooks", project.pk)
