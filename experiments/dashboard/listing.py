from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import ProjectRequest, UserRequest, project_view, signed_in_view
from accounts.models import Project, Role


@signed_in_view
def home(request: UserRequest) -> HttpResponse:
    project = request.user.projects().first()
    return redirect("experiments", project.pk) if project else redirect("accounts:start")


@project_view(Role.VIEWER)
def experiments(request: ProjectRequest, project: Project) -> HttpResponse:
    return render(request, "base.html")
