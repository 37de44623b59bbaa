"""What an organisation has used, and who changed what."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts import plans
from accounts.access import ProjectRequest, project_view
from accounts.models import Project, Role


@project_view(Role.VIEWER)
@require_safe
def usage(request: ProjectRequest, project: Project) -> HttpResponse:
    organisation = project.organisation
    context = {"organisation": organisation, "meters": plans.meters(organisation).values()}
    return render(request, "accounts/usage.html", context)


@project_view(Role.ADMIN)
@require_safe
def audit_log(request: ProjectRequest, project: Project) -> HttpResponse:
    entries = project.organisation.audit_entries.select_related("project").order_by("-pk")
    page = Paginator(entries, 50).get_page(request.GET.get("page"))
    return render(request, "accounts/audit_log.html", {"page": page})
