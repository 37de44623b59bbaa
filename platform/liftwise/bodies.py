"""Reads a request's body before Django gets it."""

from experiments.delivery.app import App, Message, Receive, Send, read_body, refused, respond
from experiments.delivery.http import Request
from experiments.delivery.refusal import Refusal

MAX_BUFFERED = 32 * 2**20


async def with_whole_body(app: App, scope: Message, receive: Receive, send: Send) -> None:
    """A slow sender then holds no thread, and a chunked body has the length that WSGI needs.

    Longer uploads stream through, to meet the limit of their own page.
    """
    headers = dict(scope["headers"])
    if int(headers.get(b"content-length", 0)) > MAX_BUFFERED:
        await app(scope, receive, send)
        return
    try:
        body = await read_body(Request({}, headers, b""), receive, MAX_BUFFERED)
    except Refusal as refusal:
        await respond(send, refused(refusal))
        return

    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    framing = (b"content-length", b"transfer-encoding")
    kept = [header for header in scope["headers"] if header[0] not in framing]
    await app({**scope, "headers": [*kept, (b"content-length", b"%d" % len(body))]}, replay, send)
