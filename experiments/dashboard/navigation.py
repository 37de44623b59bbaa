"""The links of the sidebar."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from accounts.models import Project, User

# Label, icon and URL name.
SECTIONS = (
    ("Experiments", "flask", "experiments"),
    ("Goals", "target", "goals"),
    ("Live events", "pulse", "events"),
    ("Install", "code", "install"),
    ("Settings", "sliders", "accounts:project_settings"),
)


@dataclass
class Link:
    label: str
    icon: str
    url: str
    current: bool = False


def sidebar(request: HttpRequest) -> dict[str, Any]:
    projects = list(request.user.projects()) if isinstance(request.user, User) else []
    project = getattr(request, "project", None) or usual_project(request, projects)
    links = _links(project, request.path) if project else []
    return {"request": request, "projects": projects, "project": project, "links": links}


def usual_project(request: HttpRequest, projects: list[Project]) -> Project | None:
    """The project to show on a page that belongs to none."""
    membership = getattr(request, "membership", None)
    near = [p for p in projects if membership and p.organisation_id == membership.organisation_id]
    return next(iter(near or projects), None)


def _links(project: Project, path: str) -> list[Link]:
    links = []
    for label, icon, name in SECTIONS:
        try:
            url = reverse(name, args=[project.pk])
        except NoReverseMatch:
            continue
        links.append(Link(label, icon, url, path.startswith(url)))
    return links
