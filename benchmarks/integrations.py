"""The speed of assign, OFREP, contextual decide and rank.

`python -m benchmarks.integrations [DATABASE ...]`
"""

import sqlite3
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import mean, median

import httpx
import psycopg

from benchmarks import baseline
from benchmarks.load import DATABASES, NEW_ID, drive, fresh_install
from tests.support.install import Install, api_client

ROUNDS = 3
SECONDS = 4
COLUMNS = "project_id, visitor, experiment_id, variant, allocation_id, time, segment"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def start(api: httpx.Client, key: str, **settings: object) -> None:
    body = {"key": key, "name": key, "goal": "click", "variants": [{"key": "a"}, {"key": "b"}]}
    api.post("/experiments", json=body | settings).raise_for_status()
    api.post(f"/experiments/{key}/start").raise_for_status()


def settle(api: httpx.Client) -> None:
    """Wait for counting, so that one measurement does not pay for the one before."""
    api.post("/experiments/plain/refresh", timeout=600).raise_for_status()


def bare_insert(install: Install, visitors: list[str]) -> float:
    """Seconds for the driver's own bulk insert into the table of exposures, in one transaction."""
    rows = [(0, visitor, 0, 0, 0, time.time_ns() // 1_000, "") for visitor in visitors]
    began = time.perf_counter()
    if url := install.environment["DATABASE_URL"]:
        with psycopg.connect(url) as postgres:
            sql = f"COPY experiments_exposure ({COLUMNS}) FROM STDIN"
            with postgres.cursor().copy(sql) as copy:
                for each in rows:
                    copy.write_row(each)
    else:
        with closing(sqlite3.connect(install.folder / "liftwise.sqlite3", 60)) as sqlite:
            sqlite.execute("PRAGMA wal_autocheckpoint=10000")  # As the product has it.
            with sqlite:
                sql = f"INSERT INTO experiments_exposure ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                sqlite.executemany(sql, rows)
    return time.perf_counter() - began


def assign(api: httpx.Client, visitors: list[str]) -> float:
    request = api.build_request("POST", "/experiments/plain/assign", json={"visitors": visitors})
    began = time.perf_counter()
    api.send(request).raise_for_status()
    return time.perf_counter() - began


def new_ids(number: int) -> list[str]:
    return [uuid.uuid4().hex for _ in range(number)]


def measure_assign(database: str, install: Install, api: httpx.Client) -> None:
    for size in (1_000, 100_000):
        ours, bare = [], []
        for _ in range(ROUNDS):
            bare.append(bare_insert(install, new_ids(size)))
            ours.append(assign(api, new_ids(size)))
            settle(api)
        took, least = median(ours), median(bare)
        yardstick = f"bare bulk insert, {least * 1e3:,.0f} ms"
        row(
            f"assign, {size:,}", database, f"{took * 1e3:,.0f} ms", yardstick, f"{took / least:.2f}"
        )
    waits = []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(assign, api, new_ids(100_000))
        while not running.done():
            asked = {"experiment": "plain", "visitor": uuid.uuid4().hex}
            waits.append(api.post("/decide", json=asked).raise_for_status().elapsed.total_seconds())
    row("slowest decide during that assign", database, f"{max(waits) * 1e3:,.0f} ms", "", "")


def rate(api: httpx.Client, url: str, body: object, seconds: int = SECONDS) -> float:
    settle(api)
    load = drive(url, body, {"Authorization": api.headers["Authorization"]}, seconds=seconds)
    assert not load.refused + load.failed, load
    return load.rate


def measure_against_decide(database: str, url: str, api: httpx.Client) -> None:
    """Every call carries the same attributes. Short turns even out a machine's changing speed."""
    seen = {"device": "mobile", "source": "search"}
    start(api, "contextual", mode="thompson", context_by=list(seen))
    asked = {"visitor": NEW_ID, "attributes": seen}
    calls = {
        "decide": ("/api/v1/decide", asked | {"experiment": "plain"}),
        "contextual decide": ("/api/v1/decide", asked | {"experiment": "contextual"}),
        "OFREP": ("/ofrep/v1/evaluate/flags/plain", {"context": {"targetingKey": NEW_ID, **seen}}),
    }
    turns = [[rate(api, url + path, body, 1) for path, body in calls.values()] for _ in range(10)]
    rates = dict(zip(calls, map(mean, zip(*turns, strict=True)), strict=True))
    plain = rates.pop("decide")
    for name, ours in rates.items():
        row(name, database, f"{ours:,.0f}/s", f"decide, {plain:,.0f}/s", f"{ours / plain:.2f}")


def measure_rank(database: str, url: str, api: httpx.Client, plain: float) -> None:
    for size in (100, 1_000, 10_000):
        path = f"/experiments/top-{size}"
        start(api, f"top-{size}", mode="ranking", variants=[])
        items = [{"key": f"sku-{number}"} for number in range(size)]
        api.put(f"{path}/items", json={"items": items}).raise_for_status()
        ours = rate(api, f"{url}/api/v1{path}/rank", {"visitor": NEW_ID, "count": 10})
        assert api.post(f"{path}/refresh").json()["lists"] >= ours * SECONDS * 0.95
        yardstick = f"plain DRF view, {plain:,.0f}/s"
        row(f"rank, 10 of {size:,}", database, f"{ours:,.0f}/s", yardstick, f"{ours / plain:.2f}")


def main() -> None:
    row("Work", "Database", "Liftwise", "Baseline", "Ratio")
    row(*["---"] * 5)
    for database in sys.argv[1:] or DATABASES:
        with fresh_install(database) as install:
            key = install.bootstrap()["secret_key"]
            with baseline.serve(install) as plain:
                asked = {"experiment": "plain", "visitor": NEW_ID}
                plain_rate = drive(plain.url + baseline.PATH, asked, seconds=SECONDS).rate
            with install.serve("--workers", 1) as server, api_client(server.url, key) as api:
                start(api, "plain")
                measure_assign(database, install, api)
                measure_against_decide(database, server.url, api)
                measure_rank(database, server.url, api, plain_rate)


if __name__ == "__main__":
    main()
