"""Prometheus metrics at /metrics, which exists only where LIFTWISE_METRICS_TOKEN is set."""

import asyncio
import os
import secrets
import time
from collections.abc import Iterator

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Sum
from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from experiments.delivery.app import App, LeanApp, Message, Receive, Send, refused, respond
from experiments.delivery.http import Response
from experiments.delivery.refusal import Refusal
from experiments.models import Backlog, Report, tasks_are_running

REQUESTS = Histogram(
    "liftwise_request_seconds",
    "Time until the answer began.",
    ["route", "status"],
    buckets=(0.005, 0.02, 0.1, 0.5, 2, 10),
    registry=None,
)


def measured(app: LeanApp) -> App:
    async def wrapped(scope: Message, receive: Receive, send: Send) -> None:
        path, began = scope.get("path", ""), time.perf_counter()

        async def timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                endpoint, _ = app.match(path)
                other = "api" if path.startswith("/api/") else "dashboard"
                labels = (endpoint.path if endpoint else other, message["status"])
                REQUESTS.labels(*labels).observe(time.perf_counter() - began)
            await send(message)

        if path == "/metrics":
            await respond(send, await _scrape(dict(scope["headers"]).get(b"authorization", b"")))
        else:
            await app(scope, receive, timed)

    return wrapped


async def _scrape(authorization: bytes) -> Response:
    if not secrets.compare_digest(authorization, f"Bearer {settings.METRICS_TOKEN}".encode()):
        return refused(
            Refusal(401, "authorization", "Send LIFTWISE_METRICS_TOKEN as a bearer token.")
        )
    registry = CollectorRegistry()
    registry.register(_Install())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # `serve` sets it, to add up its workers.
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REQUESTS)
    body = await asyncio.to_thread(generate_latest, registry)
    return Response(200, body, [(b"content-type", b"text/plain; version=0.0.4; charset=utf-8")])


class _Install(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            gauges = {
                "backlog_visitors": (
                    "Stored, not yet counted.",
                    Backlog.objects.aggregate(n=Sum("size"))["n"],
                ),
                "reports_failing": (
                    "Reports that cannot be computed.",
                    Report.objects.filter(failing=True).count(),
                ),
                "tasks_up": ("Whether the tasks have run lately.", tasks_are_running()),
            }
        except DatabaseError:
            gauges = {}
        finally:
            connection.close()
        gauges["database_up"] = ("Whether the database answers.", bool(gauges))
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"liftwise_{name}", meaning, value=value or 0)
