"""More load than the server can take, and ordinary load for a long time."""

import asyncio
import json
import statistics
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil

from benchmarks.drill.rig import Rig
from benchmarks.drill.traffic import require
from benchmarks.load import NEW_ID, drive, megabytes
from tests.support.install import Served
from tests.support.processes import wait_until

# Batches, since a load generator that shares the machine cannot send single rows fast enough.
ROWS = 1_000
MAX_GROWTH_MB = 400


def overload(rig: Rig, short: bool) -> str:
    url, seconds = f"{rig.traffic.urls[0]}/api/v1/events", 4 if short else 15
    server = Served(url, rig.servers[rig.ports[0]])
    key = {"Authorization": f"Bearer {rig.keys['secret_key']}"}
    idle, peak = (
        megabytes(server),
        drive(url, _with_new_ids(), key, seconds=seconds, connections=8).rate,
    )
    before = _crowd(rig, settled=True)
    flood = _open_loop(url, rig.keys["secret_key"], 3 * peak, seconds)
    with ThreadPoolExecutor(1) as pool:  # In the tests, Playwright has this thread's event loop.
        statuses, elapsed = pool.submit(asyncio.run, flood).result()
    grown, share = megabytes(server) - idle, statuses[200] / elapsed / peak

    require(statuses.keys() <= {200, 429, 503}, f"The answers were {dict(statuses)}.")
    require(_crowd(rig) - before == statuses[200] * ROWS, "The rows stored are not those accepted.")
    require(grown < MAX_GROWTH_MB, f"Memory grew by {grown:.0f} MB.")
    if not short:  # The short form is a test, and tests do not depend on timing.
        require(statuses[200] < statuses.total(), "Nothing was refused.")
        require(share >= 0.7, f"It served {share:.0%} of its peak rate.")
    refused = 1 - statuses[200] / statuses.total()
    return f"{share:.0%} of the peak rate served, {refused:.0%} refused, {grown:.0f} MB more memory"


def soak(rig: Rig, minutes: float) -> str:
    """Compares the last third of the run with the middle one."""
    server, samples = Served("", rig.servers[rig.ports[0]]), []
    began = time.monotonic()
    while time.monotonic() - began < minutes * 60:
        time.sleep(2)
        [(waiting,)] = rig.query("SELECT coalesce(sum(size), 0) FROM experiments_backlog")
        lag = waiting / (len(rig.traffic.exposures) / (time.monotonic() - began))
        files = sum(worker.num_fds() for worker in psutil.Process(server.process.pid).children())
        samples.append((megabytes(server), files, lag))
    third, seen = len(samples) // 3, []
    for at, (name, slack) in enumerate(
        {"MB": 10, "open files and sockets": 5, "s of lag": 2}.items()
    ):
        middle, last = (
            statistics.median(sample[at] for sample in part)
            for part in (samples[third:-third], samples[-third:])
        )
        require(last <= middle + slack, f"It went from {middle:.1f} to {last:.1f} {name}.")
        seen.append(f"{middle:.1f} to {last:.1f} {name}")
    return "; ".join(seen)


def _crowd(rig: Rig, *, settled: bool = False) -> int:
    def count() -> int:
        return int(rig.query("SELECT count(*) FROM experiments_event WHERE goal = 'crowd'")[0][0])

    if settled:  # wrk leaves its last requests unanswered.
        wait_until(lambda: count() == (time.sleep(2) or count()))
    return count()


def _with_new_ids() -> object:
    return {"events": [{"visitor": f"{NEW_ID}-{n}", "goal": "crowd"} for n in range(ROWS)]}


async def _open_loop(url: str, key: str, rate: float, seconds: int) -> tuple[Counter[int], float]:
    """Send at `rate` whatever the answers. Returns them, and the time until the last."""
    target, template = urlsplit(url), json.dumps(_with_new_ids(), separators=(",", ":")).encode()

    head = f"POST {target.path} HTTP/1.1\r\nHost: {target.netloc}\r\n"
    head += f"Authorization: Bearer {key}\r\n"

    async def send(delay: float) -> int:
        await asyncio.sleep(delay)
        body = template.replace(NEW_ID.encode(), uuid.uuid4().hex.encode())
        reader, writer = await asyncio.open_connection(target.hostname, target.port)
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        status = int((await reader.readline()).split()[1])
        writer.close()
        return status

    began = time.monotonic()
    async with asyncio.timeout(seconds + 120):
        statuses = await asyncio.gather(*(send(n / rate) for n in range(int(rate * seconds))))
    return Counter(statuses), time.monotonic() - began
