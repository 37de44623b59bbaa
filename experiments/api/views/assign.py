from typing import Annotated

import msgspec
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from experiments.api.bodies import read_bytes
from experiments.api.shapes import schema_of
from experiments.api.views.base import ExperimentView
from experiments.delivery import enrolment
from experiments.delivery.commit import despite_races
from experiments.delivery.config import ProjectConfig, load
from experiments.delivery.enrolment import Ask, Decision
from experiments.delivery.parsing import Attributes, Id, parse
from experiments.delivery.refusal import Refusal
from experiments.lifecycle import StateError

MAX_VISITORS = 100_000
MAX_BYTES = 24_000_000
MAX_VALUES = 10 * MAX_VISITORS
# Other writers get their turn between two commits.
VISITORS_PER_COMMIT = 2_500


class Audience(msgspec.Struct, forbid_unknown_fields=True):
    """`attributes` hold for all the visitors."""

    visitors: Annotated[list[Id], msgspec.Meta(max_length=MAX_VISITORS)]
    attributes: Attributes | None = None


class Assignment(msgspec.Struct, gc=False):
    visitor: str
    variant: str
    enrolled: bool


class Assignments(msgspec.Struct):
    assignments: list[Assignment]


class Assign(ExperimentView):
    @extend_schema(
        request={"application/json": schema_of(Audience)},
        responses={200: schema_of(Assignments)},
        tags=["Visitors"],
    )
    def post(self, request: Request, key: str) -> HttpResponse:
        """Assign up to 100,000 visitors.

        Their exposures are stored. A repeat gives the same answer, also after the weights have
        moved, so a request that failed can be sent again.
        """
        if self.experiment.is_draft:
            raise StateError("A draft would give everyone the control. Start it first.")
        config = load(self.project.pk)
        experiment = enrolment.find(config, key, ("server", "app", "external"), True)
        audience = _audience(read_bytes(request, MAX_BYTES))
        attributes = audience.attributes or {}
        # In the index's order, each commit rewrites a few of its pages and not most of them.
        ordered, assigned = sorted(audience.visitors), {}
        for start in range(0, len(ordered), VISITORS_PER_COMMIT):
            visitors = ordered[start : start + VISITORS_PER_COMMIT]
            decisions = _decide(config, [Ask(experiment, id_, attributes) for id_ in visitors])
            for id_, decision in zip(visitors, decisions, strict=True):
                assigned[id_] = Assignment(id_, decision.variant, decision.enrolled)
        body = msgspec.json.encode(Assignments([assigned[id_] for id_ in audience.visitors]))
        return HttpResponse(body, content_type="application/json")


def _audience(body: bytes) -> Audience:
    # Parsed, a body of millions of tiny values would take twenty times its size in memory.
    if sum(map(body.count, b",[{")) > MAX_VALUES:
        raise Refusal(413, "visitors", f"Send a list of at most {MAX_VISITORS:,} ids.")
    return parse(body, Audience)


def _decide(config: ProjectConfig, asks: list[Ask]) -> list[Decision]:
    return despite_races(lambda: enrolment.decide(config, asks))
