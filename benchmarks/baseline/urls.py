from zlib import crc32

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmarks.baseline.models import Assignment


class Decide(APIView):
    def get(self, request: Request) -> Response:
        return Response({"status": "ok"})

    def post(self, request: Request) -> Response:
        visitor = request.data["visitor"]
        assignment, _ = Assignment.objects.get_or_create(
            experiment=request.data["experiment"],
            visitor=visitor,
            defaults={"variant": "ab"[crc32(visitor.encode()) % 2]},
        )
        return Response({"variant": assignment.variant})


urlpatterns = [path("decide", Decide.as_view())]
