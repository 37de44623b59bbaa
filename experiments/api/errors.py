"""Every refusal, in the one shape: {"errors": [{"field", "message"}]}."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import OperationalError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response

from experiments.delivery.refusal import Refusal
from experiments.lifecycle import StateError

MAX_ERRORS = 50
MAX_MESSAGE = 500

logger = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, ValidationError):
        named = error.message_dict if hasattr(error, "error_dict") else error.messages
        return _refusal(400, _flatten(named))
    if isinstance(error, Refusal):
        return _refusal(error.status, [(error.field, error.message)])
    if isinstance(error, Http404):
        return _refusal(404, [(None, str(error))])
    if isinstance(error, StateError):
        return _refusal(409, [(None, str(error))])
    if isinstance(error, exceptions.APIException):
        response = _refusal(error.status_code, _flatten(error.detail))
        if error.status_code == 401:
            response["WWW-Authenticate"] = "Bearer"
        return response
    logger.error("%s failed", context["request"].path, exc_info=error)
    if isinstance(error, OperationalError):
        response = _refusal(503, [(None, "The database is busy or out of reach. Try again.")])
        response["Retry-After"] = "1"
        return response
    return _refusal(500, [(None, "Something failed on our side. The server's log has the cause.")])


def _flatten(detail: object, field: str = "") -> Iterator[tuple[str | None, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flatten(inner, field if name == NON_FIELD_ERRORS else _within(field, name))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _flatten(inner, field if isinstance(inner, str) else _within(field, index))
    else:
        yield field or None, str(detail)


def _within(field: str, part: str | int) -> str:
    """The name of a part of a field, such as `variants[1].key`."""
    if isinstance(part, int):
        return f"{field}[{part}]"
    return f"{field}.{part}" if field else part


def _refusal(status: int, causes: Iterable[tuple[str | None, str]]) -> Response:
    errors = [
        {"field": field and _shortened(field), "message": _shortened(message)}
        for (field, message), _ in zip(causes, range(MAX_ERRORS), strict=False)
    ]
    return Response({"errors": errors}, status)


def _shortened(text: str) -> str:
    """Messages quote what was sent, which may be long."""
    half = MAX_MESSAGE // 2
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]}…{text[-half:]}"
