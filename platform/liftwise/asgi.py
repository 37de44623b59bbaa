"""The server's app: the lean route first, then Django in a pool of threads."""

import asyncio
import gc
from typing import cast

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application

_django = cast("App", WSGIMiddleware(get_wsgi_application(), workers=12))  # type: ignore[arg-type]

from experiments.delivery import collector, pages, ranking, routes  # noqa: E402
from experiments.delivery.app import App, LeanApp, Message, Receive, Send  # noqa: E402
from experiments.integrations import openfeature  # noqa: E402
from liftwise.bodies import with_whole_body  # noqa: E402
from liftwise.timer import Timer  # noqa: E402


async def _lifespan(receive: Receive, send: Send) -> None:
    await receive()
    timer = Timer()
    if not (settings.REDIS_URL and settings.DATABASE_URL):
        timer.start()
    gc.freeze()  # What is loaded by now lives for good; collections need not walk it.
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(timer.stop)
    await send({"type": "lifespan.shutdown.complete"})


async def _everything_else(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _lifespan(receive, send)
    else:
        await with_whole_body(_django, scope, receive, send)


ENDPOINTS = [*routes.ROUTES, collector.ROUTE, *pages.PAGES, *openfeature.ROUTES, *ranking.ROUTES]
application = LeanApp(ENDPOINTS, _everything_else)
