"""Reading a request's body, whatever its content type says."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from rest_framework.request import Request

from experiments.delivery import parsing
from experiments.delivery.refusal import Refusal
from experiments.models.fields import MAX_PAYLOAD_DEPTH

MAX_BODY_BYTES = 4_000_000
MAX_DEPTH = MAX_PAYLOAD_DEPTH + 8


def read_bytes(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    _check_size(request, limit)
    return request.stream.read() if request.stream else b""


@contextmanager
def read_file(request: Request, limit: int) -> Iterator[IO[bytes]]:
    _check_size(request, limit)
    with TemporaryFile() as file:
        if request.stream:
            shutil.copyfileobj(request.stream, file)
        yield file


def read_json(request: Request) -> object:
    """An empty body reads as an empty object."""
    data = parsing.read_json(read_bytes(request) or b"{}")
    if not isinstance(data, dict):
        raise Refusal(400, None, "The body must be a JSON object.")
    parsing.check_storable(data, MAX_DEPTH)
    return data


def _check_size(request: Request, limit: int) -> None:
    if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
        raise Refusal(413, None, f"The body can be at most {limit:,} bytes.")
