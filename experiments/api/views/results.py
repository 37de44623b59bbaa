import msgspec
from django.conf import settings
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments import lifecycle
from experiments.analysis.refresh import current_report, refresh
from experiments.api import report_shape
from experiments.api.shapes import schema_of
from experiments.api.strict import Body
from experiments.api.views.base import ExperimentView
from experiments.integrations.files.download import FORMATS
from experiments.integrations.files.exports import TABLES, export

REPORT = {"oneOf": [schema_of(report_shape.Report), schema_of(report_shape.RankingReport)]}


class ShareLink(msgspec.Struct):
    url: str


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


class Share(ExperimentView):
    @extend_schema(request=None, responses={200: schema_of(ShareLink)})
    def post(self, request: Request, key: str) -> Response:
        """Get the report's read-only link, which needs no sign-in."""
        self.body(Body)
        path = reverse("shared-report", args=[lifecycle.share(self.experiment, by=self.by)])
        return Response({"url": settings.LIFTWISE_URL + path})

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key: str) -> Response:
        """Revoke the report's link."""
        lifecycle.unshare(self.experiment, by=self.by)
        return Response(status=204)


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
