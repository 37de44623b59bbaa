"""Each fault runs under traffic, and returns what it saw. The rig's ledger is checked after."""

import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import redis

from benchmarks.drill.rig import Rig
from benchmarks.drill.traffic import EXPERIMENT, require
from tests.support.processes import wait_until


def kill_servers(rig: Rig, short: bool) -> str:
    times = 2 if short else 20
    for _ in range(times):
        rig.traffic.flow()
        time.sleep(random.random() / 2)
        port = random.choice(rig.ports)
        rig.kill(rig.servers[port])
        rig.start_server(port)
    return f"{times} kills"


def stop_a_server_gracefully(rig: Rig, short: bool) -> str:
    server = rig.servers[rig.ports[0]]
    server.terminate()
    require(server.wait(30) == 0, f"The server exited with {server.returncode}.")
    rig.start_server(rig.ports[0])
    return "exit code 0"


def lock_sqlite(rig: Rig, short: bool) -> str:
    with rig.connect() as connection:
        connection.execute("BEGIN IMMEDIATE")
        return _refuses_writes_and_serves_the_snippet(rig)


def fill_the_disk(rig: Rig, short: bool) -> str:
    """A limit on file size makes every write of the server fail, with no real disk filled."""
    workers = psutil.Process(rig.servers[rig.ports[0]].pid).children()
    usual = workers[0].rlimit(psutil.RLIMIT_FSIZE)
    try:
        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, (1, usual[1]))
        return _refuses_writes_and_serves_the_snippet(rig)
    finally:
        for worker in workers:
            worker.rlimit(psutil.RLIMIT_FSIZE, usual)


def restart_postgres(rig: Rig, short: bool) -> str:
    rig.postgres.stop()
    try:
        return _refuses_writes_and_serves_the_snippet(rig)
    finally:
        rig.postgres.start()


def lose_redis(rig: Rig, short: bool) -> str:
    refused = rig.traffic.statuses[503]
    with redis.Redis.from_url(rig.redis.url) as client:
        client.flushall()
    rig.traffic.flow()
    rig.redis.stop()
    time.sleep(1 if short else 10)
    rig.traffic.flow(300)
    rig.redis.start()
    require(rig.traffic.statuses[503] == refused, "Writes were refused while Redis was away.")
    return "emptied, then stopped; no write refused"


def kill_workers_in_mid_count(rig: Rig, short: bool) -> str:
    """Holding the reports' table stops a worker at the end of its transaction, to be killed there.

    Two beats send every task twice throughout, to two workers.
    """
    stuck = """SELECT 1 FROM pg_stat_activity
        WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE%"revision" + 1%'"""
    times = 1 if short else 5
    for _ in range(times):
        with rig.connect() as connection, connection.transaction():
            connection.execute("LOCK TABLE experiments_report IN SHARE MODE")
            wait_until(lambda: rig.query(stuck), 120, "a worker in mid-count")
            for worker in rig.workers:
                rig.kill(worker)
        rig.start_workers()
        rig.traffic.flow()
    return f"killed {times} times"


def update_weights_twice_at_once(rig: Rig, short: bool) -> str:
    refresh = f"/experiments/{EXPERIMENT}/refresh"
    with ThreadPoolExecutor() as pool:
        for _ in range(5 if short else 30):
            rig.traffic.flow()
            list(pool.map(lambda url: rig.traffic.post(refresh, url=url), rig.traffic.urls * 2))
    weights = rig.query("SELECT weights FROM experiments_allocation ORDER BY id")
    require(len(weights) > 1, "The weights never moved.")
    require(all(old != new for old, new in pairwise(weights)), "An update was published twice.")
    return f"{len(weights)} allocations, none repeated"


def race_while_weights_change(rig: Rig, short: bool) -> str:
    """`Traffic.decide` fails if the two servers' answers differ."""
    traffic, rounds = rig.traffic, 20 if short else 200
    url = f"{traffic.urls[0]}/api/v1/experiments/{EXPERIMENT}"

    def flip(number: int) -> None:
        variants = [{"key": "a", "weight": 1e3 if number % 2 else 1e-3}]
        traffic.client.patch(url, json={"variants": variants}).raise_for_status()

    with ThreadPoolExecutor() as pool:
        for number in range(rounds):
            flipped = pool.submit(flip, number)
            while not flipped.done():
                list(pool.map(traffic.decide, [uuid.uuid4().hex] * 2, traffic.urls))
            flipped.result()
    return f"{rounds} changes of weights"


def _refuses_writes_and_serves_the_snippet(rig: Rig) -> str:
    refused = rig.traffic.statuses[503]
    wait_until(lambda: rig.traffic.statuses[503] > refused, 120, "a 503")
    for url in rig.traffic.urls:
        script = rig.traffic.client.get(f"{url}/s/{rig.keys['public_key']}.js")
        require(script.status_code == 200, f"The snippet was answered with {script.status_code}.")
    return "503 with Retry-After; snippet served"
