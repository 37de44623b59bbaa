"""Django's side of the server: a pool of threads, which no one caller can fill."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.wsgi import get_wsgi_application
from django.db import DatabaseError, connection
from django.http.cookie import parse_cookie

from accounts.models import ApiKey
from experiments.delivery.app import Message, Receive, Send, bearer, read_body, refused, respond
from experiments.delivery.commit import UNAVAILABLE
from experiments.delivery.rates import RATES
from experiments.delivery.refusal import Refusal

THREADS = 12
THREADS_PER_CALLER = 4
MAX_WAITING = 2_000
MAX_WAITING_PER_CALLER = 500
MAX_BODY = 110 * 2**20  # Above the largest upload. Each page states its own limit.
MAX_ANONYMOUS_BODY = 2**20
CHUNK = 2**20


class DjangoApp:
    def __init__(self) -> None:
        self._django: Any = WSGIMiddleware(get_wsgi_application(), THREADS)  # type: ignore[arg-type]
        self._waiting: Counter[str] = Counter()
        self._lanes: dict[str, asyncio.Semaphore] = {}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            caller = _caller(headers)
            # The body comes first, so that a slow sender holds no thread and no place in a lane.
            with SpooledTemporaryFile(CHUNK) as body:
                limit = await _body_limit(headers, caller)
                size = await read_body(headers, receive, limit, body.write)
                body.seek(0)

                async def replay() -> Message:
                    return {"body": body.read(CHUNK), "more_body": body.tell() < size}

                async with self._turn(caller):
                    await self._django(_for_wsgi(scope, size), replay, send)
        except Refusal as refusal:
            await respond(send, refused(refusal))

    @asynccontextmanager
    async def _turn(self, caller: str) -> AsyncIterator[None]:
        if self._waiting[caller] >= MAX_WAITING_PER_CALLER:
            raise Refusal(429, None, "Too many of your requests are waiting. Send it again.")
        if self._waiting.total() >= MAX_WAITING:
            raise Refusal(503, None, "The server is overloaded. Send the request again.")
        self._waiting[caller] += 1
        try:
            async with self._lanes.setdefault(caller, asyncio.Semaphore(THREADS_PER_CALLER)):
                yield
        finally:
            self._waiting[caller] -= 1
            if not self._waiting[caller]:
                del self._waiting[caller], self._lanes[caller]


def _caller(headers: dict[bytes, bytes]) -> str:
    """A key, a session, or "" for everyone who has neither."""
    if key := bearer(headers.get(b"authorization", b"")[:200]):
        RATES.count(*key, 0)
        return key[0]
    cookies = parse_cookie(headers.get(b"cookie", b"").decode("latin-1"))
    session = cookies.get(settings.SESSION_COOKIE_NAME, "")
    return session if session.isalnum() else ""


async def _body_limit(headers: dict[bytes, bytes], caller: str) -> int:
    declared = int(headers.get(b"content-length", 0))
    may_be_large = declared > MAX_ANONYMOUS_BODY or b"transfer-encoding" in headers
    if may_be_large and caller and await asyncio.to_thread(_is_known, caller):
        return MAX_BODY
    return MAX_ANONYMOUS_BODY


def _is_known(caller: str) -> bool:
    """Whether it is a live key, or the session of someone who has signed in."""
    try:
        keys = ApiKey.objects.filter(digest=caller, revoked_at=None)
        return keys.exists() or SESSION_KEY in SessionStore(caller)
    except DatabaseError:
        raise Refusal(503, None, UNAVAILABLE.message) from None
    finally:
        connection.close()


def _for_wsgi(scope: Message, size: int) -> Message:
    """A chunked body gets the length that WSGI needs, and the scheme is the one that users see."""
    framing = (b"content-length", b"transfer-encoding")
    headers = [header for header in scope["headers"] if header[0] not in framing]
    return scope | {
        "headers": [*headers, (b"content-length", b"%d" % size)],
        "scheme": settings.LIFTWISE_URL.partition(":")[0],
    }
