from functools import cache

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request

from accounts.access import public_view
from experiments.api.views.base import JsonView


@cache
def _document() -> bytes:
    return msgspec.json.encode(SchemaGenerator().get_schema(public=True), enc_hook=str)


@public_view
class Schema(JsonView):
    schema = None
    http_method_names = ["get", "head"]

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(_document(), content_type="application/json")


@public_view
@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")
