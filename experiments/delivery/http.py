"""The shapes of the lean route, which serves the visitor's path ahead of Django."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from experiments.delivery.config import ProjectConfig

_T = TypeVar("_T")
Headers = Sequence[tuple[bytes, bytes]]
SMALL_BODY = 65_536
JSON: Headers = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]


class Request(msgspec.Struct, gc=False):
    params: dict[str, str]  # From the path.
    headers: dict[bytes, bytes]
    body: bytes

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


class Response(NamedTuple):
    status: int
    body: bytes = b""
    headers: Headers = JSON


class Call(msgspec.Struct, Generic[_T], gc=False):
    """A parsed request from a caller whose key is valid."""

    data: _T
    secret: bool


@dataclass(frozen=True, eq=False)
class Route(Generic[_T]):
    """A POST that is answered after the commit that it shares with others.

    `parse` runs on the event loop and may raise a Refusal. `handle` runs inside the transaction,
    on all of one project's waiting calls, and may be run again if that fails. For each call it
    returns a Refusal, a Response, or data to send as JSON. The key is the path's `{public_key}`
    if it has one, else the bearer token.
    """

    path: str
    parse: Callable[[Request], _T]
    handle: Callable[[ProjectConfig, list[Call[_T]]], Sequence[Any]]
    public: bool = False  # Whether the public key may call it.
    writes: bool = True  # Whether a read-only key may not.
    max_body: int = SMALL_BODY


@dataclass(frozen=True, eq=False)
class Page:
    """A GET that anyone may make."""

    path: str
    respond: Callable[[Request], Awaitable[Response]]
