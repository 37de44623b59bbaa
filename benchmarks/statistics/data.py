"""Public data sets, read from LIFTWISE_EVIDENCE_DATA or from ../shared/data."""

import csv
import os
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("LIFTWISE_EVIDENCE_DATA", ROOT.parent / "shared" / "data"))
# The publisher reports a caching fault between these dates.
FAULT = ("2013-06-25", "2014-01-10")


@dataclass(frozen=True)
class HeadlineTest:
    impressions: np.ndarray
    clicks: np.ndarray
    in_fault: bool


@cache
def upworthy() -> list[HeadlineTest]:
    return [
        HeadlineTest(
            impressions=np.array([float(row["impressions"]) for row in rows]),
            clicks=np.array([float(row["clicks"]) for row in rows]),
            in_fault=FAULT[0] <= rows[0]["date"] <= FAULT[1],
        )
        for rows in grouped("upworthy.csv", "experiment")
    ]


def grouped(name: str, *keys: str) -> list[list[dict[str, str]]]:
    groups = defaultdict(list)
    with (DATA / name).open(newline="") as file:
        for row in csv.DictReader(file):
            groups[tuple(row[key] for key in keys)].append(row)
    return list(groups.values())
