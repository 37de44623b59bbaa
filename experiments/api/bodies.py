"""Reading a request's body as JSON, whatever its content type says."""

import json

from django.core.exceptions import ValidationError
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from experiments.api.errors import TooLarge, within
from experiments.models.fields import MAX_PAYLOAD_DEPTH, validate_json

MAX_BODY_BYTES = 4_000_000
MAX_DEPTH = MAX_PAYLOAD_DEPTH + 8


def read_bytes(request: Request, limit: int) -> bytes:
    length = request.META.get("CONTENT_LENGTH") or ""
    refusal = TooLarge(f"The body can be at most {limit:,} bytes.")
    if length.isdecimal() and int(length) > limit:
        raise refusal
    # Django takes a body of no stated length for an empty one.
    streamed = "Transfer-Encoding" in request.headers or request.META["SERVER_PROTOCOL"] == "HTTP/2"
    body: bytes = (request.META["wsgi.input"] if streamed else request._request).read(limit + 1)
    if len(body) > limit:
        raise refusal
    return body


def read_json(request: Request) -> object:
    """An empty body reads as an empty object."""
    try:
        data = json.loads(read_bytes(request, MAX_BODY_BYTES) or b"{}")
    except ValueError as error:
        raise ParseError(f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        raise ParseError(f"The body is nested more than {MAX_DEPTH} levels deep.") from None
    if not isinstance(data, dict):
        raise ParseError("The body must be a JSON object.")
    _check(data, "", 0)
    return data


def _check(value: object, field: str, depth: int) -> None:
    """Python's parser lets through NaN and half characters, so that their field can be named."""
    if depth > MAX_DEPTH:
        raise ValidationError({field: f"This is nested more than {MAX_DEPTH} levels deep."})
    if isinstance(value, dict | list):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check(inner, within(field, part[:64] if isinstance(part, str) else part), depth + 1)
        return
    try:
        validate_json(value)
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from None
