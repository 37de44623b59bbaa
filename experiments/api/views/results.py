from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.analysis.refresh import current_report, refresh
from experiments.api import report_shape
from experiments.api.shapes import schema_of
from experiments.api.strict import Body
from experiments.api.views.base import ExperimentView
from experiments.integrations.files.download import FORMATS
from experiments.integrations.files.exports import TABLES, export

REPORT = {"oneOf": [schema_of(report_shape.Report), schema_of(report_shape.RankingReport)]}


class Report(ExperimentView):
    @extend_schema(responses={200: REPORT})
    def get(self, request: Request, key: str) -> Response:
        """Read the report.

        It is a few seconds behind the events at most.
        """
        return Response(current_report(self.experiment))


class Refresh(ExperimentView):
    @extend_schema(request=None, responses={200: REPORT})
    def post(self, request: Request, key: str) -> Response:
        """Bring the report up to date.

        It answers once counts, report and weights include all that was acknowledged.
        """
        self.body(Body)
        return Response(refresh(self.experiment))


class Export(ExperimentView):
    @extend_schema(
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
        ],
        responses={(200, media): OpenApiTypes.BINARY for media in FORMATS.values()},
    )
    def get(self, request: Request, key: str, table: str, extension: str) -> HttpResponseBase:
        """Download the results or the raw rows."""
        return export(self.experiment, table, extension)
