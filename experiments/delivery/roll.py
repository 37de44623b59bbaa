"""Who is already enrolled in what, for the visitors of one batch."""

from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from msgspec.structs import astuple

from experiments.delivery import store, targeting
from experiments.delivery.config import ExperimentConfig
from experiments.models import Alias, Exposure, sql
from experiments.models.rules import as_text

MAX_SEGMENT_VALUE = 40


class Placement(msgspec.Struct, order=True, gc=False):
    """A visitor's first exposure. They order by time."""

    time: int
    visitor: str
    variant: int
    allocation: int


class Roll:
    def __init__(self, project_id: int, ids: set[str], experiment_ids: Collection[int]) -> None:
        self._project_id = project_id
        self._roots = Alias.roots(project_id, ids)
        self._first: dict[tuple[int, str], Placement] = {}
        self._exposed: dict[tuple[int, str], int] = {}
        self._new: list[store.ExposureRow] = []
        listed = ", ".join(map(str, experiment_ids)) or "0"
        for experiment_id, *placement in sql.of_visitors(
            Exposure,
            ("experiment_id", "time", "visitor", "variant", "allocation_id"),
            project_id,
            ids.union(self._roots, self._roots.values()),
            f"t.experiment_id + 0 IN ({listed})",  # + 0: filter, do not probe for each.
        ):
            self._remember(experiment_id, Placement(*placement))

    def placement(self, experiment: ExperimentConfig, id_: str) -> Placement | None:
        """The earliest exposure under this id or any linked to it."""
        return self._first.get((experiment.id, self._roots.get(id_, id_)))

    def variant_of_id(self, experiment: ExperimentConfig, id_: str) -> int | None:
        """The variant stored under this very id."""
        return self._exposed.get((experiment.id, id_))

    def enrol(self, experiment: ExperimentConfig, placement: Placement, segment: str) -> None:
        time, visitor, variant, allocation = astuple(placement)
        self._remember(experiment.id, placement)
        self._new.append(
            store.ExposureRow(
                self._project_id, visitor, experiment.id, variant, allocation, time, segment
            )
        )

    def save(self) -> None:
        if self._new:
            store.add_exposures(self._new)

    def _remember(self, experiment_id: int, placement: Placement) -> None:
        id_ = placement.visitor
        self._exposed[experiment_id, id_] = placement.variant
        visitor = (experiment_id, self._roots.get(id_, id_))
        if placement < self._first.setdefault(visitor, placement):
            self._first[visitor] = placement


def segment_of(experiment: ExperimentConfig, attributes: Mapping[str, Any], context: str) -> str:
    """What is kept of a visitor's attributes: only what the report segments by."""
    if not attributes and not context:
        return ""
    values = {name: as_text(attributes.get(name)) for name in ("device", *experiment.attributes)}
    values["source"] = targeting.source_of(attributes) or ""
    if returning := as_text(attributes.get("returning")):
        values["visitor"] = "returning" if returning == "true" else "new"
    kept = {name: value[:MAX_SEGMENT_VALUE] for name, value in values.items() if value}
    if context:
        kept["context"] = context
    return msgspec.json.encode(kept).decode() if kept else ""
