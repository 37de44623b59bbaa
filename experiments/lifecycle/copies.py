"""New drafts made from existing experiments."""

from itertools import count
from typing import Any

from accounts.models import Project
from experiments.lifecycle import editing, variants
from experiments.lifecycle.items import copy_items
from experiments.lifecycle.transaction import StateError, changing_project
from experiments.models import Experiment, ExperimentGoal

NOT_COPIED = ("starts_at", "ends_at", "notes", "decision", "archived")


def duplicate(experiment: Experiment, *, by: str, **overrides: Any) -> Experiment:
    """A draft with the same settings and no data. `overrides` are arguments of `create`."""
    if experiment.is_holdout:
        raise StateError("A holdout cannot be duplicated. Start a new one.")
    others = experiment.goals.exclude(role=ExperimentGoal.Role.PRIMARY)
    with changing_project(experiment.project):
        copy = {
            **{f: getattr(experiment, f) for f in editing.FIELDS if f not in NOT_COPIED},
            "key": unused_key(experiment.project, experiment.key),
            "name": f"{experiment.name[:190]} (copy)",
            "goal": experiment.goal.key,
            "goals": [{"goal": u.goal.key, "role": u.role, "limit": u.limit} for u in others],
            "variants": list(experiment.variants.values(*variants.FIELDS)),
        }
        draft = editing.create(experiment.project, by=by, **copy | overrides)
        copy_items(experiment, draft)
        return draft


def unused_key(project: Project, wanted: str) -> str:
    """`wanted`, with a number after it if an experiment already has that key."""
    stem = wanted[:58]
    taken = set(project.experiments.filter(key__startswith=stem).values_list("key", flat=True))
    candidates = (f"{stem}-{number}" if number > 1 else wanted for number in count(1))
    return next(key for key in candidates if key not in taken)
