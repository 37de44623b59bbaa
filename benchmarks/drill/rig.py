"""An install to break, and the comparison of what it stored with what it acknowledged."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.drill.traffic import EXPERIMENT, GOAL, RATES, DrillFailure, Traffic, require
from tests.support.install import Install
from tests.support.processes import free_port, running, wait_for_http, wait_until
from tests.support.services import Postgres, Redis


class Rig(contextlib.ExitStack):
    """Embedded: one server on SQLite. Scaled out: two each of server, worker and beat."""

    def __init__(self, scaled_out: bool, *, hasty: bool = False) -> None:
        super().__init__()
        self.scaled_out, self._hasty = scaled_out, hasty
        self.ports = [free_port() for _ in range(2 if scaled_out else 1)]
        self.servers: dict[int, subprocess.Popen[bytes]] = {}
        self.workers: list[subprocess.Popen[bytes]] = []

    def build(self) -> None:
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="liftwise-drill-")))
        self.database = ""
        if self.scaled_out:
            self.postgres, self.redis = self.enter_context(Postgres()), self.enter_context(Redis())
            self.database = self.postgres.new_database()
        self.install = Install(folder, self.database, self.redis.url if self.scaled_out else "")
        self.keys = self.install.bootstrap()
        if self.scaled_out:
            self.start_workers()
            self._launch([*self.install.command, "beat"])
            self._launch([*self.install.command, "beat"])
        for port in self.ports:
            self.start_server(port)
        urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.traffic = Traffic(urls, self.keys["secret_key"])
        variants = [{"key": key} for key in RATES]
        body = {"key": EXPERIMENT, "name": "Drill", "mode": "thompson", "goal": GOAL}
        self.traffic.post("/experiments", body | {"variants": variants})
        self.traffic.post(f"/experiments/{EXPERIMENT}/start")

    def start_server(self, port: int) -> None:
        command = [*self.install.command, "serve"]
        if self._hasty:
            command = [
                sys.executable,
                "-m",
                "granian",
                "--interface=asgi",
                "benchmarks.drill.hasty:application",
            ]
        self.servers[port] = self._launch([*command, "--port", str(port)])
        wait_for_http(f"http://127.0.0.1:{port}/healthz", self.servers[port])

    def start_workers(self) -> None:
        command = [*self.install.command, "worker", "--concurrency=2"]
        self.workers = [self._launch(command) for _ in range(2)]

    def kill(self, process: subprocess.Popen[bytes]) -> None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def connect(self) -> Any:
        if self.scaled_out:
            return contextlib.closing(psycopg.connect(self.database, autocommit=True))
        return contextlib.closing(sqlite3.connect(self.install.folder / "liftwise.sqlite3", 60))

    def query(self, sql: str) -> list[Any]:
        with self.connect() as connection:
            return list(connection.execute(sql))

    def verify(self) -> None:
        """The raw rows are the ledger, the report gets there unaided, and so does a recount."""
        ledger, keys = self.traffic, list(RATES)
        stored = self.query("SELECT visitor, variant FROM experiments_exposure")
        _compare("exposures", [(v, keys[variant]) for v, variant in stored], ledger.exposures)
        events = self.query(f"SELECT key, visitor FROM experiments_event WHERE goal = '{GOAL}'")
        _compare("events", events, ledger.events)

        visitors = Counter(ledger.exposures.values())
        converters = Counter(ledger.exposures[visitor] for visitor in ledger.events.values())
        expected = [(visitors[key], converters[key]) for key in keys]
        try:
            wait_until(lambda: self._reported() == expected, 120)
        except TimeoutError:
            raise DrillFailure(f"The report has {self._reported()}, not {expected}.") from None
        recount = self.install.run("recount", "--check")
        require(recount.returncode == 0, recount.stdout + recount.stderr)
        if not self.scaled_out:
            require(self.query("PRAGMA integrity_check") == [("ok",)], "The database is corrupt.")

    def _reported(self) -> list[tuple[int, int]]:
        url = f"{self.traffic.urls[0]}/api/v1/experiments/{EXPERIMENT}/report"
        variants = self.traffic.client.get(url).json().get("variants", [])
        return [(variant["visitors"], variant["conversions"]) for variant in variants]

    def _launch(self, command: list[str]) -> subprocess.Popen[bytes]:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return self.enter_context(
            running(command, signal.SIGKILL, env=self.install.environment, **quiet)
        )


def _compare(name: str, rows: list[Any], ledger: dict[str, str]) -> None:
    stored, acknowledged = Counter(map(tuple, rows)), Counter(ledger.items())
    lost, extra = (acknowledged - stored).total(), (stored - acknowledged).total()
    require(
        not lost and not extra, f"Of the acknowledged {name}, {lost} are lost and {extra} doubled."
    )
