"""PostgreSQL and Redis servers of our own."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.processes import free_port, running, unavailable, wait_until


def program(name, *folders):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or unavailable(f"{name} is not installed.")


class Postgres:
    """A cluster in a temporary folder, with PostgreSQL's default durability."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._bin = Path(program("initdb", *debian)).resolve().parent
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        self._server = contextlib.ExitStack()
        self._databases = 0
        self.port = free_port()

    def __enter__(self):
        self._folder = tempfile.mkdtemp(prefix="liftwise-postgres-")
        if self._user:
            shutil.chown(self._folder, **self._user)
        initdb = [self._bin / "initdb", "-U", "liftwise", "-A", "trust", "-E", "UTF8", "--no-sync"]
        command = [*initdb, "--locale=C", self._folder]
        subprocess.run(command, check=True, capture_output=True, cwd="/", **self._user)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        command = [self._bin / "postgres", "-D", self._folder, "-p", self.port, "-h", "127.0.0.1"]
        options = {"cwd": "/", "stderr": subprocess.DEVNULL, **self._user}
        server = running([*command, "-k", "", "-N", "300"], signal.SIGINT, **options)
        self.process = self._server.enter_context(server)
        wait_until(self._answers, what="PostgreSQL")

    def stop(self):
        self._server.close()

    def new_database(self):
        """The URL of an empty database."""
        self._databases += 1
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE liftwise{self._databases}")
        return self._url(f"liftwise{self._databases}")

    def _url(self, name):
        return f"postgresql://liftwise@127.0.0.1:{self.port}/{name}"

    def _answers(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres")):
            return True


class Redis:
    def __init__(self):
        self._program = program("redis-server")
        self._server = contextlib.ExitStack()
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [self._program, "--port", self.port, "--bind", "127.0.0.1", "--save", ""]
        self._server.enter_context(running(command, stdout=subprocess.DEVNULL))
        wait_until(self._answers, what="Redis")

    def stop(self):
        self._server.close()

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()
