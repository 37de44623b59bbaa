"""What every change has in common: one at a time per project, audited, and seen at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from accounts.models import AuditEntry, Project
from experiments.models import Experiment, Report

SYSTEM = "Liftwise"


class StateError(Exception):
    """The step is not possible in the experiment's present state."""


@contextmanager
def changing_project(project: Project) -> Iterator[None]:
    with transaction.atomic():
        project.touch()  # This write also locks the project's row until the commit.
        yield


@contextmanager
def changing(experiment: Experiment) -> Iterator[None]:
    """Work on the stored state of `experiment`, which another request may just have changed."""
    with changing_project(experiment.project):
        experiment.refresh_from_db()
        yield
        Report.objects.filter(experiment=experiment).outdate()


def audit(experiment: Experiment, by: str, verb: str, detail: str = "") -> None:
    AuditEntry.record(experiment.project, by, f"{verb} experiment “{experiment.key}”{detail}")
