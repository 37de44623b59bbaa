from typing import Annotated

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.shapes import schema_of
from experiments.api.views.base import ExperimentView
from experiments.dashboard import checklist
from experiments.dashboard.views.variants import preview_of


class LaunchCheck(msgspec.Struct):
    ok: bool
    title: str
    detail: str


class Launch(msgspec.Struct):
    checks: list[LaunchCheck]
    previews: Annotated[dict[str, str], msgspec.Meta(description="A link for each variant.")]


class Checklist(ExperimentView):
    @extend_schema(responses={200: schema_of(Launch)}, tags=["Experiments"])
    def get(self, request: Request, key: str) -> Response:
        """Read what to check before the start, and the preview links."""
        launch = Launch(
            [LaunchCheck(c.ok, c.title, c.detail) for c in checklist.checks(self.experiment)],
            {v.key: link for v in self.experiment.variants.all() if (link := preview_of(v))},
        )
        return Response(msgspec.to_builtins(launch))
