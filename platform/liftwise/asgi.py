"""The server's app: the lean route first, then Django."""

import asyncio
import gc

import django
from django.conf import settings

django.setup()

from experiments.delivery import collector, pages, ranking, routes  # noqa: E402
from experiments.delivery.app import App, Endpoint, LeanApp, Message, Receive, Send  # noqa: E402
from experiments.delivery.rates import RATES  # noqa: E402
from experiments.integrations import openfeature  # noqa: E402
from liftwise.django_app import DjangoApp  # noqa: E402
from liftwise.timer import Timer  # noqa: E402

ENDPOINTS: list[Endpoint] = [
    *routes.ROUTES,
    collector.ROUTE,
    *pages.PAGES,
    *openfeature.ROUTES,
    *ranking.ROUTES,
]
_django = DjangoApp()


async def _everything_else(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] != "lifespan":
        await _django(scope, receive, send)
        return
    await receive()
    timer = Timer()
    if settings.REDIS_URL:
        RATES.share_through(settings.REDIS_URL)
    if not (settings.REDIS_URL and settings.DATABASE_URL):
        timer.start()
    gc.freeze()  # What is loaded by now lives for good; collections need not walk it.
    gc.set_threshold(20_000)  # A batch's objects are gone before a collection meets them.
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(timer.stop)
    await send({"type": "lifespan.shutdown.complete"})


_lean = LeanApp(ENDPOINTS, _everything_else)
application: App = _lean
if settings.METRICS_TOKEN:
    from liftwise.metrics import measured

    application = measured(_lean)
