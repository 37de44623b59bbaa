"""Defining goals, and giving them a role in an experiment."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from accounts.models import AuditEntry, Project
from experiments.lifecycle.rules import assign, check_fields, require
from experiments.lifecycle.transaction import StateError, changing_project
from experiments.models import (
    Backlog,
    Count,
    Event,
    Experiment,
    ExperimentGoal,
    Goal,
    Ledger,
    Report,
)
from experiments.models.fields import validate_key

MAX_GOALS_PER_EXPERIMENT = 20
MEANING = ("kind", "parts", "lower_is_better")
FIELDS = ("name", "server_only", "trigger", *MEANING)
Role = ExperimentGoal.Role


def save_goal(project: Project, goal: Goal | None = None, *, by: str, **fields: Any) -> Goal:
    """Create a goal, or change `goal`. Experiments that use it are counted again if need be."""
    with changing_project(project):
        creating = goal is None
        goal = Goal(project=project) if goal is None else project.goals.get(pk=goal.pk)
        old_parts = list(goal.parts)
        changed = assign(goal, fields, ("key", *FIELDS))
        require(creating or "key" not in changed, "key", "A goal's key cannot change.")
        _check_goal(goal)
        goal.save()
        for key in goal.parts:
            _goal_named(project, key, "parts")
        if not creating and set(changed) & set(MEANING):
            _redefine(goal, changed, old_parts)
        verb = "created" if creating else f"changed the {', '.join(changed)} of"
        if changed:
            AuditEntry.record(project, by, f"{verb} goal “{goal.key}”")
        return goal


def delete_goal(goal: Goal, *, by: str) -> None:
    """Its events are kept."""
    with changing_project(goal.project):
        users = [*(use.experiment for use in goal.uses.all()[:1]), *mixes_with(goal)]
        if users:
            raise StateError(f"The goal “{goal.key}” is used by “{users[0]}”.")
        AuditEntry.record(goal.project, by, f"deleted goal “{goal.key}”")
        goal.delete()


def set_primary_goal(experiment: Experiment, key: str) -> None:
    current = experiment.goals.filter(role=Role.PRIMARY)
    if current.filter(goal__key=key).exists():
        return
    require(
        experiment.is_draft,
        "goal",
        "The primary goal cannot change after the start. Add a secondary goal, or duplicate.",
    )
    goal = _goal_named(experiment.project, key, "goal")
    current.delete()
    experiment.goals.update_or_create(goal=goal, defaults={"role": Role.PRIMARY, "limit": None})


def set_other_goals(experiment: Experiment, given: Sequence[Mapping[str, Any]]) -> None:
    """Set the secondary goals and guardrails. One added in mid-run counts from the start."""
    require(
        len(given) < MAX_GOALS_PER_EXPERIMENT,
        "goals",
        f"An experiment has at most {MAX_GOALS_PER_EXPERIMENT} goals.",
    )
    stored = {use.goal.key: use for use in experiment.goals.exclude(role=Role.PRIMARY)}
    seen = {experiment.goal.key}
    moved = []
    for index, fields in enumerate(given):
        where = f"goals[{index}]."
        directed = fields.get("role") == Role.GUARDRAIL or fields.get("limit") is not None
        goal = _goal_named(experiment.project, fields.get("goal", ""), f"{where}goal", directed)
        require(goal.key not in seen, f"{where}goal", f"“{goal.key}” is listed twice.")
        seen.add(goal.key)
        use = stored.pop(goal.key, None) or ExperimentGoal(experiment=experiment, goal=goal)
        use.role, use.limit = fields.get("role", Role.SECONDARY), fields.get("limit")
        check_fields(use, where)
        require(use.role != Role.PRIMARY, f"{where}role", "There is one primary goal.")
        require(
            (use.limit or 0) < 1 or goal.kind != Goal.Kind.CONVERSION,
            f"{where}limit",
            "The limit is a conversion rate, so it must be below 100%.",
        )
        if not use.pk:
            _require_raw_rows(experiment.project, [experiment.pk], f"{where}goal")
            moved.append(goal)
        use.save(update_fields=["role", "limit"] if use.pk else None)
    for use in stored.values():
        moved.append(use.goal)
        use.delete()
    if moved and not experiment.is_draft:
        _recount(experiment.project, [key for goal in moved for key in goal.parts or [goal.key]])


def _goal_named(project: Project, key: str, field: str, directed: bool = False) -> Goal:
    """The project's goal with this key. A new one is created, unless its direction matters."""
    try:
        validate_key(key)
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from None
    goal, created = project.goals.get_or_create(key=key)
    cause = f"A guardrail or a limit needs to know whether lower is better. Define “{key}” first."
    require(not (created and directed), field, cause)
    return goal


def mixes_with(goal: Goal) -> list[Goal]:
    return [mix for mix in goal.project.goals.filter(kind=Goal.Kind.MIX) if goal.key in mix.parts]


def _check_goal(goal: Goal) -> None:
    check_fields(goal)
    others = goal.project.goals.exclude(pk=goal.pk)
    require(not others.filter(key=goal.key), "key", f"Another goal has the key “{goal.key}”.")
    require(
        not (goal.server_only and goal.trigger),
        "server_only",
        "A goal that fires in the browser cannot be server-only.",
    )
    if goal.kind != Goal.Kind.MIX:
        require(not goal.parts, "parts", "Only a mix has parts.")
        return
    require(goal.parts, "parts", "A mix needs at least one goal.")
    require(not goal.trigger, "trigger", "A mix fires with its parts, not by itself.")
    nested = others.filter(key__in=goal.parts, kind=Goal.Kind.MIX) or mixes_with(goal)
    require(not nested and goal.key not in goal.parts, "parts", "A mix cannot contain a mix.")


def _redefine(goal: Goal, changed: list[str], old_parts: list[str]) -> None:
    uses = ExperimentGoal.objects.filter(goal__in=[goal, *mixes_with(goal)])
    started = uses.exclude(experiment__status=Experiment.Status.DRAFT)
    require(
        not started.filter(role=Role.PRIMARY, experiment__planned_visitors__isnull=False),
        next(field for field in changed if field in MEANING),
        "A classical test is judged on this goal, so its meaning is locked. Make a new goal.",
    )
    if started.exists() and {"kind", "parts"} & set(changed):
        _require_raw_rows(goal.project, started.values_list("experiment", flat=True), "kind")
        uses.update(cap=None, cap_converters=0)
        _recount(goal.project, [goal.key, *goal.parts, *old_parts])
    Report.objects.filter(experiment__in=uses.values("experiment")).outdate()


def _require_raw_rows(project: Project, experiment_ids: Iterable[int], field: str) -> None:
    sealed = Count.objects.filter(
        experiment__in=experiment_ids, day__lt=Ledger.horizon_of(project.pk)
    )
    cause = "Events have passed the retention time, so earlier visitors cannot be counted anew."
    require(not sealed.exists(), field, cause)


def _recount(project: Project, keys: Iterable[str]) -> None:
    Ledger.claim(project.pk)  # A fold that read the old goals is now thrown away.
    events = Event.objects.filter(project=project, goal__in=set(keys))
    Backlog.revisit(project.pk, events.values_list("visitor", flat=True).distinct().iterator())
