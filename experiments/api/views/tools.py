from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import stats
from experiments.analysis.report import Tally, build_report
from experiments.api.report_shape import Report
from experiments.api.shapes import schema_of
from experiments.api.strict import Body
from experiments.api.views.base import ProjectView
from experiments.lifecycle.rules import MAX_VARIANTS, MIN_VARIANTS, require
from experiments.stats.planner import PATIENCE_DAYS

MAX_COUNT = 10**12


class TotalsSerializer(Body):
    key = serializers.CharField(max_length=200)
    visitors = serializers.IntegerField(min_value=0, max_value=MAX_COUNT)
    conversions = serializers.IntegerField(min_value=0, max_value=MAX_COUNT)
    weight = serializers.FloatField(
        min_value=0, max_value=1e9, default=1, help_text="The planned split, relative."
    )


class CalculatorSerializer(Body):
    variants = serializers.ListField(
        child=TotalsSerializer(),
        min_length=MIN_VARIANTS,
        max_length=MAX_VARIANTS,
        help_text="The control first.",
    )
    lower_is_better = serializers.BooleanField(default=False)


class PlannerSerializer(Body):
    rate = serializers.FloatField(min_value=1e-5, max_value=0.99, help_text="The control's.")
    lift = serializers.FloatField(min_value=-0.99, max_value=10, help_text="Relative, to detect.")
    daily_visitors = serializers.IntegerField(min_value=1, max_value=MAX_COUNT)
    variants = serializers.IntegerField(min_value=MIN_VARIANTS, max_value=MAX_VARIANTS, default=2)
    days_available = serializers.IntegerField(min_value=1, max_value=3_650, default=PATIENCE_DAYS)


class Tool(ProjectView):
    permission_classes = []  # It stores nothing, so a read-only key will do.


class Calculator(Tool):
    @extend_schema(request=CalculatorSerializer, responses={200: schema_of(Report)})
    def post(self, request: Request) -> Response:
        """Make a report from totals."""
        asked = self.body(CalculatorSerializer)
        _check_totals(asked["variants"])
        keys, visitors, conversions, weights = (
            [row[name] for row in asked["variants"]]
            for name in ("key", "visitors", "conversions", "weight")
        )
        tally = Tally(visitors, conversions, lower_is_better=asked["lower_is_better"])
        return Response(build_report(keys, tally, weights=weights))


class Planner(Tool):
    @extend_schema(request=PlannerSerializer, responses={200: schema_of(stats.Plan)})
    def post(self, request: Request) -> Response:
        """Estimate the visitors and days that a lift needs."""
        asked = self.body(PlannerSerializer)
        try:
            return Response(asdict(stats.plan(**asked)))
        except ValueError as error:  # The other fields are in range by now.
            raise serializers.ValidationError({"lift": f"{str(error).capitalize()}."}) from None


def _check_totals(rows: list[dict[str, Any]]) -> None:
    require(any(row["weight"] for row in rows), "variants", "One weight must be above 0.")
    for index, row in enumerate(rows):
        key, visitors, conversions = row["key"], row["visitors"], row["conversions"]
        repeated = any(other["key"] == key for other in rows[:index])
        require(not repeated, f"variants[{index}].key", f"Two variants have the key “{key}”.")
        require(
            conversions <= visitors,
            f"variants[{index}].conversions",
            f"“{key}” has {conversions:,} conversions but only {visitors:,} visitors.",
        )
