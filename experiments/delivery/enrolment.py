"""Choosing visitors' variants on the server."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from experiments.delivery import hashing, targeting
from experiments.delivery.bots import is_bot
from experiments.delivery.config import ExperimentConfig, ProjectConfig
from experiments.delivery.refusal import Refusal
from experiments.delivery.roll import Placement, Roll, segment_of
from experiments.models.fields import SECOND, now_micros

HELD_OUT = 0
_ASSIGNERS = {
    "browser": "the snippet, with liftwise.variant()",
    "server": "decide, with a secret key",
    "app": "decide",
    "external": "your own sender, which reports exposures",
}


class Ask(msgspec.Struct, gc=False):
    experiment: ExperimentConfig
    visitor: str
    attributes: Mapping[str, Any] = {}
    expose: bool = True


class Decision(msgspec.Struct, gc=False):
    variant: str
    payload: Any
    enrolled: bool  # Whether the visitor takes part. If not, they get the control or the rollout.
    allocation: int | None = None


def find(
    config: ProjectConfig, key: str, assigners: Collection[str], secret: bool
) -> ExperimentConfig:
    """The experiment with this key, if it has variants and one of `assigners` assigns them."""
    experiment = config.experiments.get(key)
    if experiment is None or not (secret or experiment.assigned_by in assigners):
        reach = "" if secret else " that the public key can reach here"
        raise Refusal(404, "experiment", f"This project has no experiment “{key}”{reach}.")
    if not experiment.variants:
        raise Refusal(409, "experiment", f"“{key}” is a ranking. Call rank instead.")
    if experiment.assigned_by not in assigners:
        how = _ASSIGNERS[experiment.assigned_by]
        raise Refusal(409, "experiment", f"The variants of “{key}” are assigned by {how}.")
    return experiment


def decide(config: ProjectConfig, asks: Sequence[Ask]) -> list[Decision]:
    """Answer each ask and store the new exposures. See `store.add_exposures` for the race."""
    batch = _Batch(config, asks)
    decisions = [batch.decide(ask) for ask in asks]
    batch.roll.save()
    return decisions


def admitted(config: ProjectConfig, asks: Sequence[Ask]) -> list[bool]:
    """Whether each visitor takes part in an experiment that has no variants to remember."""
    batch = _Batch(config, asks)
    answers = [_open_to(ask) and batch.admits(ask) for ask in asks]
    batch.roll.save()
    return answers


def _open_to(ask: Ask) -> bool:
    agent = ask.attributes.get("user_agent")
    return ask.experiment.status == "running" and not (agent and is_bot(str(agent)))


class _Batch:
    def __init__(self, config: ProjectConfig, asks: Sequence[Ask]) -> None:
        asked = {ask.experiment.id: ask.experiment for ask in asks}
        self._config = config
        self._rivals = {id_: _rivals(config, experiment) for id_, experiment in asked.items()}
        related = {*asked, *(rival.id for group in self._rivals.values() for rival in group)}
        if config.holdout:
            related.add(config.holdout.id)
        self.roll = Roll(config.id, {ask.visitor for ask in asks}, related)
        self._now = now_micros()

    def decide(self, ask: Ask) -> Decision:
        experiment = ask.experiment
        variant = experiment.variants[0]
        if _open_to(ask):
            placement = self.roll.placement(experiment, ask.visitor)
            if placement is None and self.admits(ask):
                placement = self._draw(ask)
            if placement is not None:
                variant = experiment.variants[placement.variant]
                return Decision(variant.key, variant.payload, True, placement.allocation)
        elif experiment.rollout and not (
            self._config.holds_back(experiment) and self._held_out(ask)
        ):
            variant = experiment.rollout
        return Decision(variant.key, variant.payload, False)

    def admits(self, ask: Ask) -> bool:
        experiment, visitor, attributes, _ = astuple(ask)
        if not (
            self._config.enrolling and hashing.enters(experiment.salt, visitor, experiment.traffic)
        ):
            return False
        if experiment.targeting and not targeting.matches(experiment.targeting, attributes):
            return False
        if group := experiment.group:
            in_slice = group.start <= hashing.fraction(group.name, "group", visitor) < group.end
            # A linked id hashes elsewhere, and may have put this visitor in a rival.
            rivals = self._rivals[experiment.id]
            if not in_slice or any(self.roll.placement(rival, visitor) for rival in rivals):
                return False
        return not self._held_out(ask)

    def _held_out(self, ask: Ask) -> bool:
        holdout = self._config.holdout
        if holdout is None or holdout is ask.experiment:
            return False
        asked = replace(ask, experiment=holdout, expose=ask.expose and self._config.enrolling)
        if not _open_to(asked):
            return False
        return (self.roll.placement(holdout, ask.visitor) or self._draw(asked)).variant == HELD_OUT

    def _draw(self, ask: Ask) -> Placement:
        experiment, visitor, attributes, expose = astuple(ask)
        context = ""
        if experiment.context_by:
            context = targeting.context_of(experiment.context_by, attributes, self._now / SECOND)
        allocation = experiment.allocations.get(context) or experiment.allocations[""]
        variant = hashing.choose(experiment.salt, visitor, allocation.weights)
        placement = Placement(self._now, visitor, variant, allocation.id)
        if expose:
            self.roll.enrol(experiment, placement, segment_of(experiment, attributes, context))
        return placement


def _rivals(config: ProjectConfig, experiment: ExperimentConfig) -> list[ExperimentConfig]:
    """The other unfinished experiments of its group."""
    if (group := experiment.group) is None:
        return []
    return [
        other
        for other in config.experiments.values()
        if other.group and other.group.name == group.name
        if other is not experiment and other.status != "finished"
    ]
