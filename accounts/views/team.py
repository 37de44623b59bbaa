"""An organisation's members. The pages hang under a project, so that its navigation stays."""

from copy import copy

from allauth.decorators import rate_limit
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import teams
from accounts.access import MemberRequest, ProjectRequest, organisation_view, project_view
from accounts.forms import InvitationForm, OrganisationForm
from accounts.models import Organisation, Project, Role
from accounts.views.refusals import posted, refusal_as_message, refusal_on


@project_view(Role.VIEWER, write=Role.ADMIN)
@never_cache
@rate_limit(action="invite")  # type: ignore[untyped-decorator]
def team(request: ProjectRequest, project: Project) -> HttpResponse:
    form, link = InvitationForm(request.membership, posted(request)), None
    if form.is_valid():
        with refusal_on(form):
            link = teams.invite(request.membership, **form.cleaned_data)
            if not link:
                messages.success(request, f"Invitation sent to {form.cleaned_data['email']}.")
                return redirect("accounts:team", project.pk)
            form = InvitationForm(request.membership)
    organisation = project.organisation
    context = {
        "form": form,
        "link": link,
        "name_form": OrganisationForm(instance=organisation),
        "members": organisation.memberships.select_related("user").order_by("user__email"),
        "invitations": organisation.invitations.pending().order_by("email"),
        "grantable": request.membership.grantable_roles(),
    }
    return render(request, "accounts/team.html", context)


@project_view(Role.ADMIN)
@require_POST
def change_role(request: ProjectRequest, project: Project, member_id: int) -> HttpResponse:
    member = get_object_or_404(project.organisation.memberships, pk=member_id)
    with refusal_as_message(request):
        teams.change_role(request.membership, member, request.POST.get("role", ""))
        messages.success(request, f"The role of {member.user} is now {member.role}.")
    return redirect("accounts:team", project.pk)


@project_view(Role.ADMIN)
@require_POST
def remove_member(request: ProjectRequest, project: Project, member_id: int) -> HttpResponse:
    member = get_object_or_404(project.organisation.memberships, pk=member_id)
    with refusal_as_message(request):
        teams.remove(request.membership, member)
        messages.success(request, f"{member.user} no longer has access.")
        if member.user == request.user:
            return redirect("accounts:profile")
    return redirect("accounts:team", project.pk)


@project_view(Role.ADMIN)
@require_POST
def withdraw(request: ProjectRequest, project: Project, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(project.organisation.invitations, pk=invitation_id)
    with refusal_as_message(request):
        teams.withdraw(request.membership, invitation)
        messages.success(request, f"The invitation of {invitation.email} is withdrawn.")
    return redirect("accounts:team", project.pk)


@project_view(Role.OWNER)
@require_POST
def rename(request: ProjectRequest, project: Project) -> HttpResponse:
    form = OrganisationForm(request.POST, instance=copy(project.organisation))
    if form.is_valid():
        form.instance.save(update_fields=["name"])
        form.instance.record(request.user.email, f"renamed the organisation to {form.instance}")
        messages.success(request, "The organisation is renamed.")
    else:
        messages.error(request, "Give the organisation a name of at most 100 characters.")
    return redirect("accounts:team", project.pk)


@organisation_view(Role.VIEWER)
@require_POST
def leave(request: MemberRequest, organisation: Organisation) -> HttpResponse:
    with refusal_as_message(request):
        teams.remove(request.membership, request.membership)
        messages.success(request, f"You left {organisation}.")
    return redirect("accounts:profile")
