"""The two things that the editor may save."""

from typing import Any

import msgspec

from experiments import lifecycle
from experiments.dashboard.editor.script import is_free
from experiments.dashboard.editor.tokens import Grant
from experiments.dashboard.forms.base import key_from
from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import changing
from experiments.models import ExperimentGoal


class Changes(msgspec.Struct, tag_field="action", tag="changes"):
    variant: str
    before: list[Any]  # What the editor last saw, so that it overwrites nobody's work.
    changes: list[Any]


class PickedGoal(msgspec.Struct, tag_field="action", tag="goal"):
    name: str
    primary: bool
    trigger: dict[str, Any]


def save(grant: Grant, edit: Changes | PickedGoal) -> None:
    with changing(grant.experiment):
        if not grant.experiment.is_draft:
            raise lifecycle.StateError("The experiment has started.")
        if isinstance(edit, Changes):
            _save_changes(grant, edit)
        else:
            _save_goal(grant, edit)


def _save_changes(grant: Grant, edit: Changes) -> None:
    stored = dict(grant.experiment.variants.values_list("key", "changes"))
    if stored.get(edit.variant) not in (edit.before, edit.changes):
        raise lifecycle.StateError("This variant was changed elsewhere. Reload to see it.")
    variants = [
        {"key": key, "changes": c} for key, c in (stored | {edit.variant: edit.changes}).items()
    ]
    lifecycle.update(grant.experiment, by=grant.by, variants=variants)


def _save_goal(grant: Grant, edit: PickedGoal) -> None:
    experiment, project, name = grant.experiment, grant.experiment.project, edit.name.strip()
    require(name, "name", "Name the goal, such as “Clicked Buy”.")
    known = {goal.key: goal for goal in project.goals.all()}
    goal = next((each for each in known.values() if str(each).casefold() == name.casefold()), None)
    if goal is None:
        key = key_from(name, "goal", known)
        goal = lifecycle.save_goal(project, by=grant.by, key=key, name=name, trigger=edit.trigger)
    elif goal.trigger != edit.trigger:
        # The token is for one experiment, so it redefines no goal that is not its own.
        free = is_free(goal) and goal.uses.filter(experiment=experiment).exists()
        require(free, "name", f"“{goal}” is counted another way. Choose a new name.")
        lifecycle.save_goal(project, goal, by=grant.by, trigger=edit.trigger)

    primary = goal.key if edit.primary else experiment.goal.key
    others = {
        use.goal.key: {"goal": use.goal.key, "role": use.role, "limit": use.limit}
        for use in experiment.goals.exclude(role=ExperimentGoal.Role.PRIMARY)
    }
    others.setdefault(goal.key, {"goal": goal.key})
    others.pop(primary, None)
    lifecycle.update(experiment, by=grant.by, goal=primary, goals=list(others.values()))
