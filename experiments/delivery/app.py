"""The lean ASGI app. What it has no route for goes on to Django."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from accounts.models import ApiKey
from experiments.delivery import cache
from experiments.delivery.admission import Admission
from experiments.delivery.batcher import Batcher
from experiments.delivery.commit import Job, commit
from experiments.delivery.http import JSON, SMALL_BODY, Call, Page, Request, Response, Route
from experiments.delivery.rates import RATES
from experiments.delivery.refusal import Refusal

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]
Endpoint = Route[Any] | Page

# No cookies are read here, so any page may see an answer. Writes check the origin themselves.
_ALWAYS = [(b"access-control-allow-origin", b"*"), (b"x-content-type-options", b"nosniff")]
_PREFLIGHT = [
    (b"access-control-allow-headers", b"authorization, content-type, if-none-match"),
    (b"access-control-max-age", b"86400"),
]
BODY_SECONDS = 300
_KEY_CHECK: Route[Any] = Route("", id, lambda _, calls: [None] * len(calls), True, writes=False)
_encode = msgspec.json.Encoder().encode


class LeanApp:
    def __init__(self, endpoints: Sequence[Endpoint], fallback: App) -> None:
        self.endpoints = endpoints
        self._fallback = fallback
        self._exact = {e.path: e for e in endpoints if "{" not in e.path}
        self._patterns = [(_compiled(e.path), e) for e in endpoints if "{" in e.path]
        self._writer = Batcher("writer", commit)
        self._admission = Admission()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        endpoint, params = self.match(scope.get("path", ""))
        if endpoint is None or scope["type"] != "http":
            await self._fallback(scope, receive, send)
            return
        request = Request(params, dict(scope["headers"]), b"")
        try:
            response = await self._respond(endpoint, scope["method"], request, receive)
        except Refusal as refusal:
            response = refused(refusal)
        await respond(send, response)

    def match(self, path: str) -> tuple[Endpoint | None, dict[str, str]]:
        if endpoint := self._exact.get(path):
            return endpoint, {}
        for pattern, endpoint in self._patterns:
            if found := pattern.fullmatch(path):
                return endpoint, found.groupdict()
        return None, {}

    async def _respond(
        self, endpoint: Endpoint, method: str, request: Request, receive: Receive
    ) -> Response:
        if isinstance(endpoint, Page):
            if method in ("GET", "HEAD"):
                return await endpoint.respond(request)
            return _wrong_method(method, "GET")
        if method != "POST":
            return _wrong_method(method, "POST")
        key, secret = _key_of(request)
        declared = request.headers.get(b"content-length")
        size = min(int(declared or SMALL_BODY), endpoint.max_body)
        RATES.count(key, secret, size)
        if endpoint.max_body > SMALL_BODY and cache.last_known(key) is None:
            # Nobody gets a large body read and parsed without a valid key.
            job = Job(_KEY_CHECK, key, None, Call(None, secret))
            if refusal := await self._writer.submit(job):
                return refused(refusal)
        self._admission.enter(key, secret, size)
        try:
            chunks: list[bytes] = []
            await read_body(request.headers, receive, endpoint.max_body, chunks.append)
            request.body = b"".join(chunks)
            origin = request.header(b"origin")
            from_page = origin or "public_key" in request.params
            call = Call(endpoint.parse(request), secret)
            answer = await self._writer.submit(
                Job(endpoint, key, origin if from_page else None, call)
            )
        finally:
            self._admission.leave(key, size)
        if isinstance(answer, Refusal):
            return refused(answer)
        return answer if isinstance(answer, Response) else Response(200, _encode(answer))


async def read_body(
    headers: dict[bytes, bytes], receive: Receive, limit: int, write: Callable[[bytes], object]
) -> int:
    """Pass the body to `write`, and return its size."""
    declared, size, more = int(headers.get(b"content-length", 0)), 0, True
    deadline = time.monotonic() + BODY_SECONDS
    while more and max(declared, size) <= limit:
        if size and size != declared:  # Most bodies come in one piece, and need no timer.
            message = await _in_time(receive, deadline)
        else:
            message = await receive()
        if message["type"] == "http.disconnect":
            raise Refusal(400, None, "The body was cut short.")
        write(message["body"])
        size += len(message["body"])
        more = message.get("more_body", False)
    if max(declared, size) > limit:
        raise Refusal(413, None, f"The body can be at most {limit:,} bytes.")
    return size


async def _in_time(receive: Receive, deadline: float) -> Message:
    try:
        return await asyncio.wait_for(receive(), deadline - time.monotonic())
    except TimeoutError:
        raise Refusal(408, None, f"The body took over {BODY_SECONDS} seconds to arrive.") from None


async def respond(send: Send, response: Response) -> None:
    headers = [*response.headers, *_ALWAYS]
    await send({"type": "http.response.start", "status": response.status, "headers": headers})
    await send({"type": "http.response.body", "body": response.body})


def refused(refusal: Refusal) -> Response:
    headers = list(JSON)
    if refusal.status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    elif refusal.status in (429, 503):
        headers.append((b"retry-after", b"%d" % refusal.retry_after))
    elif refusal.status in (408, 413):  # The rest of the body stays unread.
        headers.append((b"connection", b"close"))
    return Response(refusal.status, _encode(refusal.body()), headers)


def _wrong_method(method: str, allowed: str) -> Response:
    if method == "OPTIONS":
        return Response(204, b"", _PREFLIGHT)
    response = refused(Refusal(405, None, f"Use {allowed} here, not {method}."))
    return response._replace(headers=[*response.headers, (b"allow", allowed.encode())])


def _key_of(request: Request) -> tuple[str, bool]:
    """The key as the cache knows it, and whether it is a secret one."""
    if "public_key" in request.params:
        return request.params["public_key"], False
    if key := bearer(request.headers.get(b"authorization", b"")[:200]):
        return key
    raise Refusal(401, "authorization", "Send the header “Authorization: Bearer KEY”.")


@lru_cache(maxsize=4_096)
def bearer(header: bytes) -> tuple[str, bool] | None:
    scheme, _, token = header.decode("latin-1").partition(" ")
    if scheme.lower() != "bearer" or not (token := token.strip()):
        return None
    return (token, False) if token.startswith("pk_") else (ApiKey.digest_of(token), True)


def _compiled(path: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/\\0]{1,500})", re.escape(path)))
