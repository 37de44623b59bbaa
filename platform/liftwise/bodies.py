"""Reads a request's body before Django gets it."""

from tempfile import SpooledTemporaryFile

from experiments.delivery.app import App, Message, Receive, Send, read_body, refused, respond
from experiments.delivery.refusal import Refusal

MAX_BODY = 110 * 2**20  # Above the largest upload. Each page states its own limit.
CHUNK = 2**20


async def with_whole_body(app: App, scope: Message, receive: Receive, send: Send) -> None:
    """A slow sender then holds no thread, and a chunked body has the length that WSGI needs."""
    with SpooledTemporaryFile(CHUNK) as body:
        try:
            size = await read_body(dict(scope["headers"]), receive, MAX_BODY, body.write)
        except Refusal as refusal:
            await respond(send, refused(refusal))
            return
        body.seek(0)

        async def replay() -> Message:
            chunk = body.read(CHUNK)
            return {"type": "http.request", "body": chunk, "more_body": body.tell() < size}

        framing = (b"content-length", b"transfer-encoding")
        kept = [header for header in scope["headers"] if header[0] not in framing]
        await app({**scope, "headers": [*kept, (b"content-length", b"%d" % size)]}, replay, send)
