"""Checks that the data can be trusted. A failure names a likely cause and what to do."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from experiments import stats
from experiments.analysis.report.tally import Json
from experiments.analysis.report.wording import counted, quoted, share

CONFLICTS_NOTED = 0.01
CONFLICTS_WITHHELD = 0.10
MIN_CONFLICTS = 3  # The team's own visits make one or two.


def passed(check: str, message: str) -> Json:
    return {"check": check, "ok": True, "withholds": False, "message": message}


def failed(check: str, message: str, *, withholds: bool = False) -> Json:
    return {"check": check, "ok": False, "withholds": withholds, "message": message}


def sample_ratio(names: Sequence[str], visitors: ArrayLike, weights: ArrayLike | None) -> Json:
    if weights is None:
        return passed("sample_ratio", "Not checked, because the planned split is not known.")
    ratio = stats.sample_ratio(visitors, weights)
    if ratio.ok:
        return passed("sample_ratio", "Each variant has the visitors that its weight promised.")
    worst = int(np.argmin((ratio.observed - ratio.expected) / np.sqrt(ratio.expected + 1)))
    return failed(
        "sample_ratio",
        f"{quoted(names[worst])} has {counted(round(ratio.observed[worst]), 'visitor')} where "
        f"about {ratio.expected[worst]:,.0f} were expected, which is not chance. The likely cause "
        "is a redirect, cache or error that loses one variant's visitors, or a split other than "
        "the stated one. Find the cause, then run the experiment again.",
        withholds=True,
    )


def two_variants(conflicts: int, visitors: int) -> Json:
    if not conflicts:
        return passed("two_variants", "No visitor was seen in two variants.")
    part = min(conflicts / max(visitors, 1), 1)
    seen = f"{counted(conflicts, 'visitor')} ({share(part)}) saw more than one variant"
    if conflicts < MIN_CONFLICTS or part <= CONFLICTS_NOTED:
        return passed("two_variants", f"{seen}, too few to matter.")
    return failed(
        "two_variants",
        f"{seen}, which makes the variants look more alike than they are. The likely cause is "
        "people who switch device or sign in after being assigned. Identify them before the "
        "experiment is shown, or assign by user id.",
        withholds=part > CONFLICTS_WITHHELD,
    )
