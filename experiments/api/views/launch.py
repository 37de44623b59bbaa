from typing import Annotated

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.shapes import schema_of
from experiments.api.strict import Query
from experiments.api.views.base import ExperimentView
from experiments.dashboard import checklist
from experiments.dashboard.same_page import judge_url
from experiments.dashboard.views.variants import preview_of
from experiments.models.changes import validate_page_url
from experiments.models.rules import parse_rules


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


class AddressQuery(Query):
    url = serializers.CharField(validators=[validate_page_url])


class Reason(msgspec.Struct):
    holds: bool
    reason: str


class Match(msgspec.Struct):
    matches: bool
    rules: list[Reason]


class UrlTester(ExperimentView):
    @extend_schema(
        parameters=[AddressQuery], responses={200: schema_of(Match)}, tags=["Experiments"]
    )
    def get(self, request: Request, key: str) -> Response:
        """Test an address against the URL and UTM rules."""
        findings = judge_url(
            parse_rules(self.experiment.targeting), self.query(AddressQuery)["url"]
        )
        rules = [Reason(finding.holds, finding.reason) for finding in findings]
        return Response(msgspec.to_builtins(Match(all(rule.holds for rule in rules), rules)))
