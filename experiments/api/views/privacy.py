import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.api.shapes import schema_of
from experiments.api.strict import Body
from experiments.api.views.base import ProjectView
from experiments.models.fields import MAX_ID_LENGTH
from experiments.privacy import visitors


class PersonSerializer(Body):
    visitor = serializers.CharField(
        max_length=MAX_ID_LENGTH,
        required=False,
        trim_whitespace=False,
        help_text="Any of their ids.",
    )
    address = serializers.CharField(max_length=254, required=False, help_text="Or their email.")


class Erased(msgspec.Struct):
    erased: int


class ExportVisitor(ProjectView):
    @extend_schema(request=PersonSerializer, responses={200: OpenApiTypes.OBJECT})
    def post(self, request: Request) -> Response:
        """Export all that is held about one visitor, under any of their ids."""
        return Response(visitors.export(self.project, by=self.by, **self.body(PersonSerializer)))


class EraseVisitor(ProjectView):
    @extend_schema(request=PersonSerializer, responses={200: schema_of(Erased)})
    def post(self, request: Request) -> Response:
        """Erase one visitor, under all of their ids."""
        erased = visitors.erase(self.project, by=self.by, **self.body(PersonSerializer))
        return Response({"erased": erased})
