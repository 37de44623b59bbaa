import re
from functools import cached_property
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from rest_framework.exceptions import MethodNotAllowed, NotFound
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from accounts.access import api_view, public_view
from accounts.models import ApiKey, Project
from experiments.api.bodies import read_json
from experiments.api.keys import SecretKey, WriteKeyToWrite
from experiments.api.pagination import Pages
from experiments.models import Experiment
from experiments.models.fields import KEY_PATTERN

Row = TypeVar("Row", bound=Model)


class JsonView(APIView):
    """Answers in JSON whatever the request accepts."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return JSONRenderer(), JSONRenderer.media_type

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        allowed = ", ".join(self.allowed_methods)
        raise MethodNotAllowed(request.method, f"This path takes {allowed}, not {request.method}.")


@api_view
class ProjectView(JsonView):
    authentication_classes = [SecretKey]
    permission_classes = [WriteKeyToWrite]
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def project(self) -> Project:
        return self.key.project

    @property
    def by(self) -> str:
        return f"The key {self.key}"

    def body(self, form: type[Serializer[Any]], editing: Model | None = None) -> dict[str, Any]:
        return _valid(form(editing, data=read_json(self.request), partial=editing is not None))

    def query(self, form: type[Serializer[Any]]) -> dict[str, Any]:
        return _valid(form(data=self.request.query_params.dict()))

    def page(self, rows: QuerySet[Any], form: type[Serializer[Any]], **context: Any) -> Response:
        pages = Pages()
        shown = pages.paginate_queryset(rows, self.request, self)
        return pages.get_paginated_response(form(shown, many=True, context=context).data)

    def find(self, rows: QuerySet[Row], key: str) -> Row:
        row = rows.filter(key=key).first() if re.match(KEY_PATTERN, key) else None
        if row is None:
            raise NotFound({"key": f"This project has no {rows.model._meta.verbose_name} “{key}”."})
        return row


class ExperimentView(ProjectView):
    @cached_property
    def experiment(self) -> Experiment:
        return self.find(self.project.experiments.all(), self.kwargs["key"])


@public_view
class Unknown(JsonView):
    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        hint = " Paths have no slash at the end." if request.path.endswith("/") else ""
        raise NotFound(f"There is nothing at {request.path}.{hint} See /api/v1/docs.")


def _valid(form: Serializer[Any]) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
