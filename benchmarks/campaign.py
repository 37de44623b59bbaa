"""A campaign's rate beside a bare SMTP loop: `python -m benchmarks.campaign [DATABASE ...]`.

Both send to one local aiosmtpd server, which times them from its first message to its last. The
bare loop sends one of the campaign's own messages again and again, ready-made, before and after.
A campaign that is not done in `MAX_SECONDS` is stopped, and its row says how many were sent.
"""

import itertools
import multiprocessing
import smtplib
import sys
import time

import httpx
from aiosmtpd.controller import Controller

from benchmarks.load import DATABASES, fresh_install, megabytes
from tests.support.install import Served, api_client
from tests.support.processes import free_port, wait_until

SIZES = (1_000, 100_000)
MAX_SECONDS = 300
BARE_SECONDS = 3
BODY = "<p>Hello {{ name }},</p>" + "".join(
    f'<p>{"A line about the sale. " * 30}<a href="https://shop.example/{n}">More</a></p>'
    for n in range(3)
)


class Sink:
    def __init__(self) -> None:
        self.port = free_port()
        self.sample = b""
        self.arrivals: list[float] = []

    async def handle_DATA(self, server, session, envelope) -> str:
        self.sample = envelope.content
        self.arrivals.append(time.perf_counter())
        return "250 OK"

    def rate(self) -> float:
        arrivals, self.arrivals = self.arrivals, []
        return (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])


def bare_loop(port: int, message: bytes) -> None:
    with smtplib.SMTP("127.0.0.1", port, "localhost") as client:
        deadline = time.monotonic() + BARE_SECONDS
        for number in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            client.sendmail("shop@example.com", [f"p{number}@example.com"], message)


def bare_rate(sink: Sink) -> float:
    loop = multiprocessing.get_context("spawn").Process(
        target=bare_loop, args=(sink.port, sink.sample)
    )
    loop.start()
    loop.join()
    return sink.rate()


def send(api: httpx.Client, sink: Sink, server: Served, size: int) -> tuple[int, float, float]:
    """The messages sent, their rate, and the server's peak memory after the upload."""
    variants = [{"key": "a", "subject": "For {{ name }}", "body": BODY}, {"key": "b"}]
    draft = {"from_address": "shop@example.com", "format": "html", "wave_count": 1}
    api.post("/campaigns", json=draft | {"key": str(size), "variants": variants}).raise_for_status()
    rows = "".join(f"p{number}@example.com,Pat {number}\n" for number in range(size))
    path, memory = f"/campaigns/{size}", []
    api.post(f"{path}/recipients", content=f"email,name\n{rows}", timeout=600).raise_for_status()
    api.post(f"{path}/send").raise_for_status()
    deadline = time.monotonic() + MAX_SECONDS
    while len(sink.arrivals) < size and time.monotonic() < deadline:
        time.sleep(1)
        memory.append(megabytes(server))
    api.post(f"{path}/sending/stop").raise_for_status()

    def statuses() -> dict[str, int]:
        return dict(api.get(f"{path}/progress").json()["statuses"])

    wait_until(lambda: not statuses()["sending"])
    sent = statuses()["sent"]
    assert len(sink.arrivals) == sent
    return sent, sink.rate(), max(memory)


def measure(database: str, sink: Sink) -> None:
    with fresh_install(database) as install:
        install.environment["LIFTWISE_PRIVATE_HOSTS"] = f"127.0.0.1:{sink.port}"
        key = install.bootstrap()["secret_key"]
        with install.serve("--workers", 1) as server, api_client(server.url, key) as api:
            settings = {"host": "127.0.0.1", "port": sink.port, "security": "none", "rate": 100_000}
            api.patch("/mail-server", json=settings).raise_for_status()
            send(api, sink, server, 100)  # Warms up, and gives the bare loop its text.
            before = bare_rate(sink)
            for size in SIZES:
                sent, ours, memory = send(api, sink, server, size)
                after = bare_rate(sink)
                bare, before = (before + after) / 2, after
                cells = f"{ours:,.0f}/s | {bare:,.0f}/s | {ours / bare:.2f} | {memory:.0f} MB"
                print(f"| {size:,} | {sent:,} | {database} | {cells} |", flush=True)


def main() -> None:
    print("| Recipients | Sent | Database | Liftwise | Bare SMTP loop | Ratio | Server's memory |")
    print("|---" * 7 + "|")
    sink = Sink()
    controller = Controller(sink, "127.0.0.1", sink.port, server_hostname="sink", ready_timeout=60)
    controller.start()
    try:
        for database in sys.argv[1:] or DATABASES:
            measure(database, sink)
    finally:
        controller.stop()


if __name__ == "__main__":
    main()
