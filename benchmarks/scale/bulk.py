"""Work that reads every row, at a tenth of the large size and at all of it."""

import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks import analyze
from benchmarks.load import megabytes
from benchmarks.scale.installs import Built, Installs
from benchmarks.scale.output import met, seconds, show
from benchmarks.scale.sizes import Size
from tests.support.install import Served

TARGET = 12
FLAT = 1.25  # The most that peak memory may grow and still be called flat.


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def export(built: Built, file: str) -> Cost:
    def download() -> None:
        with api.stream("GET", f"/experiments/year/export/{file}") as response:
            for _ in response.iter_raw():
                pass

    with built.serve() as server, built.api(server) as api:
        api.get("/goals")
        return _watched(server, download)


def command(built: Built, *arguments: object) -> Cost:
    def finish() -> None:
        if process.wait():
            raise SystemExit(f"liftwise {arguments} failed on {built.size}.")

    with built.start(*arguments, stdout=subprocess.DEVNULL) as process:
        return _watched(Served("", process), finish)


def backup(built: Built) -> Cost:
    with TemporaryDirectory(dir=built.folder) as folder:
        return command(built, "backup", Path(folder, "backup"))


def analyze_file(built: Built) -> Cost:
    with TemporaryDirectory() as folder:
        analyze.write(path := Path(folder, "visitors.csv"), "text ids", built.size.visitors)
        return command(built, "analyze", "--json", path)


JOBS: dict[str, dict[str, Callable[[Built], Cost]]] = {
    "exports": {
        f"Export of `{file}`": partial(export, file=file)
        for file in ("exposures.csv", "events.csv", "links.csv", "events.xlsx")
    },
    "analyze": {"`liftwise analyze`, a row per visitor": analyze_file},
    "backup": {"`liftwise backup`": backup},
    "recount": {"`liftwise recount --check`": lambda built: command(built, "recount", "--check")},
}


def measure(jobs: str, installs: Installs, _: Size, large: Size) -> None:
    header = ["Job", "A tenth, s", "Large, s", "Ratio", "Met", "A tenth, MB", "Large, MB", "Flat"]
    rows = _rows(JOBS[jobs], installs.get(large.tenth()), installs.get(large))
    show(f"{jobs.capitalize()} at ten times the size (target: {TARGET} times)", header, rows)


def _rows(jobs: dict[str, Callable[[Built], Cost]], *sizes: Built) -> Iterator[tuple[str, ...]]:
    for name, job in jobs.items():
        one, ten = map(job, sizes)
        ratio, flat = ten.seconds / one.seconds, ten.megabytes <= FLAT * one.megabytes
        times = f"{one.seconds:.1f}", f"{ten.seconds:.1f}", f"{ratio:.1f}", met(ratio <= TARGET)
        yield name, *times, f"{one.megabytes:,.0f}", f"{ten.megabytes:,.0f}", met(flat)


def _watched(program: Served, work: Callable[[], None]) -> Cost:
    """The time of `work`, and the program's peak memory meanwhile."""
    samples, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.is_set():
            try:
                samples.append(megabytes(program))
            except psutil.NoSuchProcess:
                return
            time.sleep(0.1)

    threading.Thread(target=watch).start()
    try:
        return Cost(seconds(work), max(samples))
    finally:
        done.set()
