"""Builds the installs of one database in a folder, or finds them there."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psycopg

from benchmarks.scale.sizes import Size
from tests.support.install import Install, Served, api_client
from tests.support.services import Postgres

# Fewer visitors than this are timed on a copy, since a few seconds of load would double them.
COPIED_BELOW = 1_000_000


class Built(Install):
    def __init__(self, size: Size, folder: Path, database_url: str) -> None:
        super().__init__(folder, database_url)
        self.size, self.database_url = size, database_url
        self.keys_file = folder / "keys.json"  # Written last, so it marks a whole build.

    @property
    def keys(self) -> dict[str, Any]:
        return json.loads(self.keys_file.read_text())

    def api(self, server: Served) -> httpx.Client:
        client = api_client(server.url, self.keys["secret_key"])
        client.timeout = 600
        client.event_hooks = {"response": [httpx.Response.raise_for_status]}
        return client

    def inside(self, module: str, *arguments: str) -> bytes:
        """Run one of this package's modules with the install's settings."""
        command = [sys.executable, "-m", f"{__package__}.{module}", *arguments]
        done = subprocess.run(command, env=self.environment, check=True, stdout=subprocess.PIPE)
        return done.stdout

    def query(self, sql: str) -> list[Any]:
        if self.database_url:
            connection = psycopg.connect(self.database_url)
        else:
            connection = sqlite3.connect(self.folder / "liftwise.sqlite3")
        with contextlib.closing(connection):
            return connection.execute(sql).fetchall()


class KeptPostgres(Postgres):
    """A cluster that stays in its folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._kept = folder

    def __enter__(self) -> "KeptPostgres":
        if not self._kept.exists():
            super().__enter__()
            self.stop()
            subprocess.run(["mv", self._folder, self._kept], check=True)  # Keeps the owner.
        self._folder = self._kept
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute("CHECKPOINT")
        self.stop()

    def url(self, name: str) -> str:
        return self._url(name)

    def replace(self, name: str, template: str = "template1") -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f'DROP DATABASE IF EXISTS "{name}"')
            connection.execute(f'CREATE DATABASE "{name}" TEMPLATE "{template}" STRATEGY file_copy')


class Installs:
    def __init__(self, folder: Path, postgres: KeptPostgres | None) -> None:
        self._folder, self._postgres = folder, postgres

    def get(self, size: Size) -> Built:
        built = self._named(size, size.name)
        if not built.keys_file.exists():
            shutil.rmtree(built.folder, ignore_errors=True)
            if self._postgres:
                self._postgres.replace(size.name)
            keys = built.bootstrap()
            built.inside("seed", size.name)
            built.keys_file.write_text(json.dumps(keys))
        return built

    def to_write_on(self, size: Size) -> Built:
        original = self.get(size)
        if size.visitors >= COPIED_BELOW:
            return original
        copy = self._named(size, "copy")
        shutil.rmtree(copy.folder, ignore_errors=True)
        shutil.copytree(original.folder, copy.folder)
        if self._postgres:
            self._postgres.replace("copy", template=size.name)
        return copy

    def _named(self, size: Size, name: str) -> Built:
        return Built(size, self._folder / name, self._postgres.url(name) if self._postgres else "")


@contextlib.contextmanager
def installs_in(folder: Path, database: str) -> Iterator[Installs]:
    folder.mkdir(parents=True, exist_ok=True)
    cluster = KeptPostgres(folder / "cluster") if database == "PostgreSQL" else None
    with cluster or contextlib.nullcontext():
        yield Installs(folder, cluster)
