"""Draft, running, paused, finished. Repeating a step changes nothing, so a retry is safe."""

from django.db.models import Q
from django.utils import timezone

from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import SYSTEM, StateError, audit, changing
from experiments.lifecycle.weights import allocate
from experiments.models import Experiment, Notice, Variant

Status = Experiment.Status
LIVE = (Status.RUNNING, Status.PAUSED)


def start(experiment: Experiment, *, by: str) -> None:
    """Start a draft now, or resume a paused experiment."""
    with changing(experiment):
        if not experiment.is_draft:
            resume(experiment, by=by)
            return
        now = timezone.now()
        if experiment.ends_at and experiment.ends_at <= now:
            raise StateError("The scheduled end has passed. Move it or clear it first.")
        if experiment.group:
            experiment.group_start = _free_slice(experiment)
        experiment.started_at, experiment.archived = now, False
        _enter(experiment, Status.RUNNING, by, "started")
        if weights := list(experiment.variants.values_list("weight", flat=True)):
            allocate(experiment, {"": weights}, "The experiment started.")
        experiment.notices.create(kind=Notice.Kind.STARTED, message="The experiment started.")


def pause(experiment: Experiment, *, by: str) -> None:
    """Show everyone the control. Visitors get their own variants back on resuming."""
    with changing(experiment):
        _require_live(experiment, "paused")
        if experiment.is_holdout:
            raise StateError("A pause would let the held-out into experiments. Finish it instead.")
        _enter(experiment, Status.PAUSED, by, "paused")


def resume(experiment: Experiment, *, by: str) -> None:
    with changing(experiment):
        _require_live(experiment, "resumed")
        _enter(experiment, Status.RUNNING, by, "resumed")


def finish(
    experiment: Experiment, *, by: str, rollout: str | None = None, override: bool = False
) -> None:
    """Stop enrolling, and show everyone the variant `rollout`, or else the control.

    On a finished experiment, a `rollout` replaces the earlier choice. A variant that harms a
    guardrail is refused without `override`.
    """
    with changing(experiment):
        if experiment.is_draft:
            raise StateError("A draft cannot be finished. Start it, or delete it.")
        if rollout is not None:
            experiment.rollout = _rolled_out(experiment, rollout, by, override)
            experiment.save()
        if experiment.status != Status.FINISHED:
            experiment.finished_at = timezone.now()
            _enter(experiment, Status.FINISHED, by, "finished")
            shown = f"“{experiment.rollout}”" if experiment.rollout else "the control"
            experiment.notices.create(
                kind=Notice.Kind.FINISHED,
                message=f"The experiment finished. Everyone now sees {shown}.",
                data={"rollout": rollout},
            )


def run_schedule() -> None:
    """Start and finish the experiments whose time has come."""
    now = timezone.now()
    starting = Q(status=Status.DRAFT, starts_at__lte=now, archived=False)
    ending = Q(status__in=LIVE, ends_at__lte=now)
    for experiment in Experiment.objects.filter(starting | ending):
        with changing(experiment):
            if Experiment.objects.filter(ending, pk=experiment.pk).exists():
                finish(experiment, by=SYSTEM)
            elif Experiment.objects.filter(starting, pk=experiment.pk).exists():
                _start_on_schedule(experiment)


def _start_on_schedule(experiment: Experiment) -> None:
    try:
        start(experiment, by=SYSTEM)
    except StateError as error:
        Experiment.objects.filter(pk=experiment.pk).update(starts_at=None)
        experiment.notices.create(
            kind=Notice.Kind.HEALTH_ALERT, message=f"The scheduled start failed. {error}"
        )


def _require_live(experiment: Experiment, verb: str) -> None:
    if experiment.status not in LIVE:
        way_out = "Start it first." if experiment.is_draft else "Duplicate it to run it again."
        raise StateError(f"A {experiment.status} experiment cannot be {verb}. {way_out}")


def _enter(experiment: Experiment, status: str, by: str, verb: str) -> None:
    if experiment.status != status:
        experiment.status = status
        experiment.save()
        audit(experiment, by, verb)


def _rolled_out(experiment: Experiment, key: str, by: str, override: bool) -> Variant:
    variants = {variant.key: variant for variant in experiment.variants.all()}
    require(key in variants, "rollout", f"Choose one of the variants: {', '.join(variants)}.")
    harm = experiment.report.harmed.get(key)
    if harm and not override:
        raise StateError(f"A guardrail blocks this rollout until someone overrides it. {harm}")
    audit(experiment, by, f"rolled out “{key}” in", ", overriding a guardrail" if harm else "")
    return variants[key]


def _free_slice(experiment: Experiment) -> float:
    """Where in its group's visitors the experiment fits."""
    others = experiment.project.experiments.filter(group=experiment.group, status__in=LIVE)
    edge = widest = 0.0
    for begins, share in [*sorted(others.values_list("group_start", "group_share")), (1.0, 0.0)]:
        if begins - edge >= experiment.group_share - 1e-9:
            return edge
        widest, edge = max(widest, begins - edge), begins + share
    raise StateError(
        f"The group “{experiment.group}” has room for {widest:.0%} of visitors, and this "
        f"experiment asks for {experiment.group_share:.0%}. Lower its share, or finish another."
    )
