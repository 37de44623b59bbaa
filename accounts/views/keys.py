"""A project's keys. A secret is in the one response that made it, and never in the session."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import project_changes
from accounts.access import ProjectRequest, project_view
from accounts.forms import KeyForm
from accounts.models import ApiKey, Project, Role
from accounts.views.refusals import posted


@project_view(Role.ADMIN)
@never_cache
def keys(request: ProjectRequest, project: Project) -> HttpResponse:
    form = KeyForm(posted(request))
    if not form.is_valid():
        return _page(request, form)
    name, can_write = form.cleaned_data["name"], form.cleaned_data["access"] == "write"
    secret = ApiKey.issue(project, name, can_write=can_write, actor=request.user.email)
    return _page(request, KeyForm(), secret)


@project_view(Role.ADMIN)
@require_POST
@never_cache
def rotate_key(request: ProjectRequest, project: Project, key_id: int) -> HttpResponse:
    key = get_object_or_404(project.keys, pk=key_id)
    if key.revoked_at:
        messages.error(request, f"{key} is already revoked. Create a new key instead.")
        return redirect("accounts:keys", project.pk)
    return _page(request, KeyForm(), key.rotate(request.user.email))


@project_view(Role.ADMIN)
@require_POST
def revoke_key(request: ProjectRequest, project: Project, key_id: int) -> HttpResponse:
    key = get_object_or_404(project.keys, pk=key_id)
    key.revoke(request.user.email)
    messages.success(request, f"{key} no longer works.")
    return redirect("accounts:keys", project.pk)


@project_view(Role.ADMIN)
@require_POST
def rotate_public_key(request: ProjectRequest, project: Project) -> HttpResponse:
    project_changes.rotate_public_key(project, request.user.email)
    messages.success(request, "The public key is new. Replace it in your tag and your apps.")
    return redirect("accounts:keys", project.pk)


def _page(request: ProjectRequest, form: KeyForm, secret: str | None = None) -> HttpResponse:
    live = request.project.keys.filter(revoked_at=None).order_by("-pk")
    return render(request, "accounts/keys.html", {"form": form, "keys": live, "secret": secret})
