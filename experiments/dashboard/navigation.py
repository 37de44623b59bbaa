"""The links of the sidebar, and the tabs of an experiment."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from accounts.models import Project, User
from experiments.models import Experiment

# Label, URL name and icon.
SECTIONS = (
    ("Experiments", "experiments", "flask"),
    ("Email", "campaigns", "mail"),
    ("Goals", "goals", "target"),
    ("Live events", "events", "pulse"),
    ("Holdout", "holdout", "shield"),
    ("Tools", "calculator", "chart"),
    ("Install", "install", "code"),
    ("Settings", "accounts:project_settings", "sliders"),
)
TABS = {
    "experiment": "Report",
    "experiment-launch": "Launch",
    "campaign": "Sending",
    "experiment-variants": "Variants",
    "ranking-items": "Items",
    "experiment-goals": "Goals",
    "experiment-audience": "Audience",
    "experiment-edit": "Settings",
    "experiment-code": "Code",
    "experiment-notes": "Notes",
}


class Link(NamedTuple):
    label: str
    url: str
    current: bool
    icon: str = ""


def sidebar(request: HttpRequest) -> dict[str, Any]:
    projects = list(request.user.projects()) if isinstance(request.user, User) else []
    project = getattr(request, "project", None) or _usual_project(request, projects)
    links = _sections(project, request.path) if project else []
    return {"request": request, "projects": projects, "project": project, "links": links}


def tabs(experiment: Experiment, path: str) -> list[Link]:
    arguments = [experiment.project_id, experiment.key]
    urls = {TABS[name]: reverse(name, args=arguments) for name in tab_names(experiment)}
    return [Link(label, url, _start(url, 5) == _start(path, 5)) for label, url in urls.items()]


def tab_names(experiment: Experiment) -> list[str]:
    """The URL names of the tabs that this kind of experiment has, in this state."""
    names = {"experiment-goals", "experiment-notes"}
    if hasattr(experiment, "campaign"):
        names |= {"campaign", "experiment-edit"}
    elif not experiment.is_holdout:
        is_ranking = experiment.mode == Experiment.Mode.RANKING
        names |= {"experiment-launch", "experiment-audience", "experiment-edit", "experiment-code"}
        names.add("ranking-items" if is_ranking else "experiment-variants")
    if not experiment.is_draft:
        names = names - {"experiment-launch"} | {"experiment"}
    return [name for name in TABS if name in names]


def first_tab(experiment: Experiment) -> str:
    return tab_names(experiment)[0]


def _sections(project: Project, path: str) -> list[Link]:
    urls = [(label, reverse(name, args=[project.pk]), icon) for label, name, icon in SECTIONS]
    return [Link(label, url, _start(url, 3) == _start(path, 3), icon) for label, url, icon in urls]


def _usual_project(request: HttpRequest, projects: list[Project]) -> Project | None:
    """The project to show on a page that belongs to none."""
    membership = getattr(request, "membership", None)
    near = [p for p in projects if membership and p.organisation_id == membership.organisation_id]
    return next(iter(near or projects), None)


def _start(path: str, depth: int) -> list[str]:
    return path.strip("/").split("/")[:depth]
