"""The links of the sidebar, and the tabs of an experiment."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse

from accounts.models import Project, User
from experiments.models import Experiment

# Label, URL name and icon.
SECTIONS = (
    ("Experiments", "experiments", "flask"),
    ("Goals", "goals", "target"),
    ("Live events", "events", "pulse"),
    ("Holdout", "holdout", "shield"),
    ("Tools", "calculator", "chart"),
    ("Install", "install", "code"),
    ("Settings", "accounts:project_settings", "sliders"),
)
TABS = {
    "Variants": "experiment-variants",
    "Goals": "experiment-goals",
    "Audience": "experiment-audience",
    "Settings": "experiment-edit",
    "Code": "experiment-code",
    "Notes": "experiment-notes",
}


class Link(NamedTuple):
    label: str
    url: str
    current: bool
    icon: str = ""


def sidebar(request: HttpRequest) -> dict[str, Any]:
    projects = list(request.user.projects()) if isinstance(request.user, User) else []
    project = getattr(request, "project", None) or _usual_project(request, projects)
    links = []
    for label, name, icon in SECTIONS if project else ():
        try:
            url = reverse(name, args=[project.pk])
        except NoReverseMatch:
            continue
        links.append(Link(label, url, _section(url) == _section(request.path), icon))
    return {"request": request, "projects": projects, "project": project, "links": links}


def tabs(experiment: Experiment, path: str) -> list[Link]:
    names = {"Launch": "experiment-launch"} if experiment.is_draft else {"Report": "experiment"}
    names |= TABS
    if experiment.mode == Experiment.Mode.RANKING:
        del names["Variants"]
    if experiment.is_holdout:
        del names["Variants"], names["Audience"], names["Settings"], names["Code"]
    urls = {
        label: reverse(n, args=[experiment.project_id, experiment.key])
        for label, n in names.items()
    }
    return [Link(label, url, _section(url, 5) == _section(path, 5)) for label, url in urls.items()]


def _usual_project(request: HttpRequest, projects: list[Project]) -> Project | None:
    """The project to show on a page that belongs to none."""
    membership = getattr(request, "membership", None)
    near = [p for p in projects if membership and p.organisation_id == membership.organisation_id]
    return next(iter(near or projects), None)


def _section(path: str, depth: int = 3) -> list[str]:
    return path.strip("/").split("/")[:depth]
