"""Creating and editing experiments."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from accounts.models import Project
from experiments.lifecycle.goals import set_other_goals, set_primary_goal
from experiments.lifecycle.rules import assign, check_experiment, check_variants, require
from experiments.lifecycle.transaction import StateError, audit, changing, changing_project
from experiments.lifecycle.variants import set_variants
from experiments.models import Experiment, Report, Signal

Rows = Sequence[Mapping[str, Any]]

# These decide who is counted and how, so they are set before the start.
DRAFT_FIELDS = (
    *("key", "mode", "assigned_by", "group", "group_share", "starts_at"),
    *("window_days", "attributes", "planned_visitors", "context_by"),
)
RUNNING_FIELDS = (
    *("url", "targeting", "traffic", "ends_at", "min_effect"),
    *("floor", "ramp_cap", "warm_up", "half_life_days", "auto_graduate"),
)
RECORD_FIELDS = ("name", "hypothesis", "notes", "decision", "archived")
FIELDS = (*DRAFT_FIELDS, *RUNNING_FIELDS, *RECORD_FIELDS)


def editable_fields(experiment: Experiment) -> tuple[str, ...]:
    if experiment.is_draft:
        return FIELDS
    if experiment.status == Experiment.Status.FINISHED or experiment.is_holdout:
        return RECORD_FIELDS
    return (*RUNNING_FIELDS, *RECORD_FIELDS)


def create(
    project: Project, *, by: str, goal: str, variants: Rows, goals: Rows = (), **fields: Any
) -> Experiment:
    """A new draft.

    `goal` is the primary goal's key, and `goals` are the others, as {"goal", "role", "limit"}.
    An unknown goal is created, except as a guardrail or with a limit.
    Each of `variants` has a "key" and any of a variant's fields.
    """
    with changing_project(project):
        experiment = Experiment(project=project)
        assign(experiment, fields, FIELDS)
        check_experiment(experiment)
        experiment.save()
        Report.objects.create(experiment=experiment)
        set_primary_goal(experiment, goal)
        set_other_goals(experiment, goals)
        set_variants(experiment, variants)
        audit(experiment, by, "created")
        return experiment


def update(
    experiment: Experiment,
    *,
    by: str,
    goal: str | None = None,
    variants: Rows | None = None,
    goals: Rows | None = None,
    **fields: Any,
) -> Experiment:
    """Change what is given, as for `create`. Restating a locked setting's value is no error."""
    with changing(experiment):
        editable = editable_fields(experiment)
        changed = assign(experiment, fields, FIELDS)
        for name in changed:
            require(
                name in editable,
                name,
                f"This cannot change now that the experiment is {experiment.status}. "
                "Duplicate it to try another setting.",
            )
        check_experiment(experiment)
        experiment.save()
        if "url" in changed:
            Signal.forget(experiment)
        if goal is not None:
            set_primary_goal(experiment, goal)
        if goals is not None:
            set_other_goals(experiment, goals)
        if variants is None:
            check_variants(experiment, list(experiment.variants.all()))
        else:
            set_variants(experiment, variants)
        parts = {"goal": goal, "goals": goals, "variants": variants}
        changed += [name for name, given in parts.items() if given is not None]
        if changed:
            audit(experiment, by, "edited", f": {', '.join(changed)}")
        return experiment


def delete(experiment: Experiment, *, by: str) -> None:
    with changing_project(experiment.project):
        experiment.refresh_from_db()
        if not experiment.is_draft:
            raise StateError("Only a draft can be deleted. Archive a finished experiment instead.")
        audit(experiment, by, "deleted")
        Signal.forget(experiment)
        experiment.delete()


def share(experiment: Experiment, *, by: str) -> str:
    """The token of the report's read-only link."""
    with changing(experiment):
        if not experiment.share_token:
            experiment.share_token = secrets.token_urlsafe(32)
            experiment.save()
            audit(experiment, by, "shared")
        return experiment.share_token


def unshare(experiment: Experiment, *, by: str) -> None:
    with changing(experiment):
        experiment.share_token = ""
        experiment.save()
        audit(experiment, by, "stopped sharing")
