"""`liftwise analyze` beside pandas' read_csv and groupby: python -m benchmarks.analyze

Each side is a whole process, start-up included, and the best of three runs that take turns.
pandas only adds up; `analyze` also checks every row, finds repeated visitors and makes the report.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

CASES = [
    ("numeric ids", 10_000),
    ("numeric ids", 5_000_000),
    ("text ids", 5_000_000),
    ("text ids and dates", 5_000_000),
    ("text ids and revenue", 5_000_000),
]
PANDAS = """
import sys, pandas
table = pandas.read_csv(sys.argv[1])
by = [name for name in ("date", "variant") if name in table]
sums = table.groupby(by)[table.columns[-1]].agg(["size", "sum"])
print(sums.groupby("variant")["size"].sum().to_json())
"""


@dataclass
class Run:
    seconds: float
    cpu: float
    megabytes: float
    output: str


def write(path: Path, kind: str, rows: int) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    ids = pl.Series(random.permutation(rows) + 1_000_000)
    table = {
        "user_id": ids if kind == "numeric ids" else "visitor-" + ids.cast(pl.String),
        "variant": pl.Series(["control", "b", "c"]).gather(random.integers(0, 3, rows)),
    }
    if "dates" in kind:
        table["date"] = pl.Series(np.sort(random.integers(20_454, 20_482, rows))).cast(pl.Date)
    converted = random.random(rows) < 0.05
    if "revenue" in kind:
        table["revenue"] = pl.Series(converted * random.lognormal(4, 1, rows).round(2))
    else:
        table["converted"] = pl.Series(converted.astype(int))
    pl.DataFrame(table).write_csv(path)


def run(*arguments: str) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, _, usage = os.wait4(child.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, output)


def compare(path: Path) -> str:
    pairs = [
        (run("-m", "liftwise", "analyze", "--json", str(path)), run("-c", PANDAS, str(path)))
        for _ in range(3)
    ]
    ours, theirs = (min(runs, key=lambda run: run.seconds) for runs in zip(*pairs, strict=True))
    counted = {each["key"]: each["visitors"] for each in json.loads(ours.output)["variants"]}
    if counted != json.loads(theirs.output):
        raise SystemExit(f"The counts differ: {counted} and {theirs.output}")
    return (
        f"{ours.seconds:.2f} | {theirs.seconds:.2f} | {ours.seconds / theirs.seconds:.2f} | "
        f"{ours.cpu / theirs.cpu:.2f} | {ours.megabytes:.0f} | {theirs.megabytes:.0f} | "
        f"{ours.megabytes / theirs.megabytes:.2f}"
    )


def main() -> None:
    print("| File | Rows | Seconds | pandas | Ratio | CPU ratio | Peak MB | pandas | Ratio |")
    print("|---|" + "--:|" * 8)
    # Another process writes the files: a child's peak memory starts from its parent's.
    with TemporaryDirectory() as folder, get_context("spawn").Pool(1) as writer:
        path = Path(folder, "visitors.csv")
        for kind, rows in CASES:
            writer.apply(write, (path, kind, rows))
            print(f"| {kind} | {rows:,} | {compare(path)} |", flush=True)


if __name__ == "__main__":
    main()
