from copy import copy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import onboarding, project_changes
from accounts.access import (
    MemberRequest,
    ProjectRequest,
    UserRequest,
    organisation_view,
    project_view,
    signed_in_view,
)
from accounts.forms import NewOrganisationForm, NewProjectForm, ProjectForm
from accounts.models import Organisation, Project, Role
from accounts.views.refusals import posted, refusal_on


@signed_in_view
def start(request: UserRequest) -> HttpResponse:
    """Where someone with no project lands."""
    managed = [member for member in request.user.memberships.all() if member.can_manage]
    if managed and not request.user.projects().exists():
        return redirect("accounts:new_project", managed[0].organisation_id)
    if not onboarding.may_start_organisation(request.user):
        return redirect("accounts:profile")
    form = NewOrganisationForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            name = form.cleaned_data["organisation_name"]
            project = onboarding.start_organisation(request.user, name, form.instance)
            return redirect("install", project.pk)
    return render(request, "accounts/new_project.html", {"form": form})


@organisation_view(Role.ADMIN)
def new_project(request: MemberRequest, organisation: Organisation) -> HttpResponse:
    form = NewProjectForm(posted(request))
    if form.is_valid():
        with refusal_on(form):
            return redirect("install", onboarding.add_project(request.membership, form.instance).pk)
    context = {"form": form, "organisation": organisation}
    return render(request, "accounts/new_project.html", context)


@project_view(Role.VIEWER, write=Role.ADMIN)
def project_settings(request: ProjectRequest, project: Project) -> HttpResponse:
    # A form writes into its instance even when it is refused, and the page shows `project`.
    form = ProjectForm(posted(request), instance=copy(project))
    if form.is_valid():
        project_changes.save_settings(form.instance, form.changed_data, request.user.email)
        messages.success(request, "Settings saved. Your pages follow within a minute.")
        return redirect("accounts:project_settings", project.pk)
    return render(request, "accounts/project_settings.html", {"form": form})
