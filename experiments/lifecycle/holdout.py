"""A project's holdout: visitors kept out of every experiment, to measure them all together."""

from accounts.models import Project
from experiments.lifecycle.copies import unused_key
from experiments.lifecycle.editing import create
from experiments.lifecycle.rules import require
from experiments.lifecycle.states import LIVE, start
from experiments.lifecycle.transaction import StateError, changing_project
from experiments.models import Experiment


def start_holdout(project: Project, *, by: str, share: float, goal: str) -> Experiment:
    """The holdout is an experiment whose control is the held-out visitors. Finish it to end it."""
    require(0 < share <= 0.5, "share", "Hold out more than 0% and at most 50% of visitors.")
    with changing_project(project):
        if project.experiments.filter(is_holdout=True, status__in=LIVE).exists():
            raise StateError("This project already has a holdout. Finish it first.")
        holdout = create(
            project,
            by=by,
            key=unused_key(project, "holdout"),
            name="Holdout",
            goal=goal,
            window_days=90,
            variants=[
                {"key": "held-out", "name": "Held out", "weight": share},
                {"key": "everyone-else", "name": "Everyone else", "weight": 1 - share},
            ],
        )
        Experiment.objects.filter(pk=holdout.pk).update(is_holdout=True)
        start(holdout, by=by)
        return holdout
