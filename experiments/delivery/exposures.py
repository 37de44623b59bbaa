"""Exposures whose variant was chosen elsewhere: in a browser, an app or a customer's sender."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from experiments.delivery import targeting
from experiments.delivery.config import ExperimentConfig, ProjectConfig
from experiments.delivery.refusal import Refusal
from experiments.delivery.roll import Placement, Roll, segment_of
from experiments.models import Allocation, Conflict
from experiments.models.fields import SECOND

# A cached script or an open page goes on enrolling for a while after the finish.
GRACE = 600 * SECOND


class Shown(NamedTuple):
    experiment: ExperimentConfig
    placement: Placement
    segment: str


def shown(
    config: ProjectConfig,
    experiment: ExperimentConfig,
    *,
    visitor: str,
    variant: str,
    allocation: int,
    time: int,
    attributes: Mapping[str, Any],
    context: str | None = None,
) -> Shown:
    """Check that the experiment could have shown this variant under this allocation."""
    chosen = experiment.variant(variant)
    if chosen is None:
        raise Refusal(400, "variant", f"“{experiment.key}” has no variant “{variant}”.")
    weights = _weights(config, experiment, allocation)
    if not weights:
        raise Refusal(400, "allocation", f"“{experiment.key}” has no allocation {allocation}.")
    if chosen.position >= len(weights) or not weights[chosen.position]:
        raise Refusal(400, "variant", f"“{variant}” had no weight in allocation {allocation}.")
    if experiment.finished_at and time > experiment.finished_at + GRACE:
        raise Refusal(409, "experiment", f"“{experiment.key}” had finished by then.")
    if time < (experiment.started_at or 0) - GRACE:
        raise Refusal(409, "experiment", f"“{experiment.key}” had not started by then.")
    if not experiment.context_by:
        context = ""
    elif context is None:
        context = targeting.context_of(experiment.context_by, attributes, time / SECOND)
    placement = Placement(time, visitor, chosen.position, allocation)
    return Shown(experiment, placement, segment_of(experiment, attributes, context))


def report(config: ProjectConfig, reports: Sequence[Shown]) -> None:
    """Store each id's first exposure. A repeat is harmless; another variant is a conflict."""
    if not reports:
        return
    ids = {row.placement.visitor for row in reports}
    roll = Roll(config.id, ids, {row.experiment.id for row in reports})
    conflicts = set()
    for experiment, placement, segment in sorted(reports, key=lambda row: row.placement.time):
        stored = roll.variant_of_id(experiment, placement.visitor)
        if stored is None and config.enrolling:
            roll.enrol(experiment, placement, segment)
        elif stored not in (None, placement.variant):
            conflicts.add((experiment.id, placement.visitor))
    roll.save()
    Conflict.record(conflicts)


def _weights(config: ProjectConfig, experiment: ExperimentConfig, allocation: int) -> list[float]:
    name = ("weights", experiment.id)
    if name not in config.memo:
        history = Allocation.objects.filter(experiment_id=experiment.id)
        config.memo[name] = dict(history.values_list("id", "weights"))
    weights: list[float] = config.memo[name].get(allocation, [])
    return weights
