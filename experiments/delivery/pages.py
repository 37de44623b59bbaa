"""The lean route's reads: the snippet and the health check. They never wait for the writer."""

import asyncio
import gzip
import hashlib
import logging
from typing import NamedTuple

from django.db import Error as DatabaseError
from django.db import connection

from experiments.delivery import cache, snippet
from experiments.delivery.batcher import Batcher
from experiments.delivery.config import ProjectConfig
from experiments.delivery.http import Page, Request, Response
from experiments.delivery.refusal import Refusal
from experiments.models import sql

logger = logging.getLogger(__name__)

# Past this, a page gets the last script rather than wait for the database.
PATIENCE_SECONDS = 0.5
CACHING = b"public, max-age=60, stale-while-revalidate=60, stale-if-error=86400"


class Script(NamedTuple):
    plain: bytes
    gzipped: bytes
    etag: bytes


_scripts: dict[str, Script] = {}  # The latest for each public key.


async def _script(request: Request) -> Response:
    key = request.params["public_key"]
    try:
        async with asyncio.timeout(PATIENCE_SECONDS if key in _scripts else 10):
            reachable = await _reader.submit(key)
    except TimeoutError:
        reachable = False
    script = _scripts.get(key)
    if script is None:
        raise Refusal(404, None, "No project has this public key.") if reachable else _unreachable()
    headers = [
        (b"content-type", b"text/javascript; charset=utf-8"),
        (b"cache-control", CACHING),
        (b"etag", script.etag),
        (b"vary", b"accept-encoding"),
        (b"cross-origin-resource-policy", b"cross-origin"),
    ]
    if script.etag in request.headers.get(b"if-none-match", b""):
        return Response(304, b"", headers)
    if b"gzip" in request.headers.get(b"accept-encoding", b""):
        return Response(200, script.gzipped, [*headers, (b"content-encoding", b"gzip")])
    return Response(200, script.plain, headers)


async def _health(request: Request) -> Response:
    try:
        async with asyncio.timeout(5):
            if await _reader.submit(""):
                return Response(200, b'{"status":"ok"}')
    except TimeoutError:
        pass
    raise _unreachable()


def _unreachable() -> Refusal:
    return Refusal(503, None, "The database cannot be reached.")


def _update(keys: list[str]) -> list[bool]:
    """Bring these keys' scripts up to date, and say whether the database answered."""
    wanted = set(keys) - {""}
    try:
        configs = cache.current(wanted)
        if not wanted:
            sql.fetch("SELECT 1")
    except DatabaseError as error:
        logger.warning("The database cannot be read: %s", error)
        connection.close()
        return [False] * len(keys)
    for key in wanted:
        if key in configs and configs[key].public_key == key:
            try:
                _scripts[key] = _built(configs[key])
            except Exception:
                logger.exception("The script of project %s cannot be built", configs[key].id)
        else:
            _scripts.pop(key, None)
    return [True] * len(keys)


def _built(config: ProjectConfig) -> Script:
    if "script" not in config.memo:
        plain = snippet.build(config).encode()
        etag = f'W/"{hashlib.sha256(plain).hexdigest()[:20]}"'.encode()
        config.memo["script"] = Script(plain, gzip.compress(plain, mtime=0), etag)
    script: Script = config.memo["script"]
    return script


_reader = Batcher("reader", _update)

PAGES = [Page("/s/{public_key}.js", _script), Page("/healthz", _health)]
