"""Builds the editor's script. It is no part of what visitors download."""

import json
from typing import Any

from django.conf import settings
from django.urls import reverse

from experiments.dashboard.editor.tokens import Grant
from experiments.dashboard.same_page import rolled_out_changes
from experiments.delivery import runtime
from experiments.lifecycle.goals import mixes_with
from experiments.models import Experiment, ExperimentGoal, Goal

CHANGES = (
    "apply",
    "style",
    "css",
    "override",
    "text",
    "link",
    "image",
    "structure",
    "html",
    "move",
    "javascript",
)
FILES = ("dom", "selectors", "showing", "saving", "edits", "picking", "inspector", "goals", "panel")


def editor(grant: Grant, token: str) -> str:
    experiment = grant.experiment
    variants = [
        {"key": each.key, "name": str(each), "position": each.position, "changes": each.changes}
        for each in experiment.variants.all()
    ]
    launch = reverse("experiment-launch", args=[experiment.project_id, experiment.key])
    session = {
        "experiment": experiment.name,
        "variants": variants,
        "variant": min(grant.position, len(variants) - 1),
        "rolledOut": rolled_out_changes(experiment),
        "goals": goals_of(experiment),
        "token": token,
        "endpoint": settings.LIFTWISE_URL + reverse("editor-save", args=[token]),
        "collector": f"{settings.LIFTWISE_URL}/c/{experiment.project.public_key}",
        "back": settings.LIFTWISE_URL + launch,
        "css": _read("editor.css"),
    }
    changes = [runtime.read(f"changes/{name}") for name in CHANGES]
    return _called([*changes, *(_read(f"{name}.js") for name in FILES)], session)


def refused(reason: str) -> str:
    return _called([_read("refused.js")], reason)


def goals_of(experiment: Experiment) -> list[dict[str, Any]]:
    """The primary goal first."""
    uses = sorted(experiment.goals.all(), key=lambda use: use.role != ExperimentGoal.Role.PRIMARY)
    return [
        {
            "name": str(use.goal),
            "selector": (use.goal.trigger or {}).get("selector"),
            "unset": not use.goal.trigger and is_free(use.goal),
        }
        for use in uses
    ]


def is_free(goal: Goal) -> bool:
    """Whether giving the goal a trigger can change no result."""
    uses = ExperimentGoal.objects.filter(goal__in=[goal, *mixes_with(goal)])
    counted = uses.exclude(experiment__status=Experiment.Status.DRAFT).exists()
    return goal.kind == Goal.Kind.CONVERSION and not goal.server_only and not counted


def _read(name: str) -> str:
    return (settings.ASSETS_DIR / "static" / "editor" / name).read_text(encoding="utf-8")


def _called(sources: list[str], argument: object) -> str:
    body = "\n".join(sources)
    return f"((session) => {{\n{body}\n}})({json.dumps(argument)})"
