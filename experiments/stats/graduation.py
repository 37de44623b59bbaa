"""When a bandit has little left to gain, and what it has gained."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats.sample import divide, read_counts
from experiments.stats.summary import Summary

PROB_BEST = 0.95
RELATIVE_LOSS = 0.005
SUSTAINED_DAYS = 3.0


def graduation_candidate(summary: Summary) -> int | None:
    """The leader, if it is very likely best and choosing it risks little. This is not proof."""
    leader = summary.leader
    if leader is None or summary.prob_best[leader] < PROB_BEST:
        return None
    little = RELATIVE_LOSS * abs(summary.mean[leader])
    return leader if summary.expected_loss[leader] <= little else None


def graduate(
    candidates: Sequence[int | None], ages: Sequence[float], days: float = SUSTAINED_DAYS
) -> int | None:
    """The variant that has been the candidate of every report for `days`; `ages` are in days."""
    newest_first = sorted(zip(ages, candidates, strict=True), key=lambda report: report[0])
    for age, candidate in newest_first:
        if candidate != newest_first[0][1]:
            break
        if age >= days:
            return candidate
    return None


def gain_over_even_split(
    visitors: ArrayLike, summary: Summary, *, lower_is_better: bool = False
) -> float:
    """The conversions (or value) gained over an even split of the same visitors; may be negative.

    A variant takes part from its first period with visitors to its last.
    """
    seen = read_counts("visitors", visitors) * summary.comparable
    present = (seen.cumsum(0) > 0) & (seen[::-1].cumsum(0)[::-1] > 0)
    even = present * divide(seen.sum(1), present.sum(1))[:, None]
    gain = float(np.sum((seen - even) @ summary.mean))
    return -gain if lower_is_better else gain
