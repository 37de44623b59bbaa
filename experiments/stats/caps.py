"""The cap on a visitor's total, so that one enormous order decides nothing."""

import math

import numpy as np
from numpy.typing import ArrayLike

CAPPED_SHARE = 0.01
TOLERANCE = 1.25


def choose_cap(totals: ArrayLike, current: float | None = None) -> float | None:
    """The cap for converters' `totals`, pooled over variants. Clip each total to ±cap.

    It is the 99th percentile of their sizes, but never the largest of them, nor the second largest
    once there are ten. A `current` cap that is close is kept, since a new one means a recount.
    """
    sizes = np.abs(np.asarray(totals, dtype=float)).ravel()
    if not np.isfinite(sizes).all():
        raise ValueError("totals must be finite")
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return current
    above = max(math.ceil(CAPPED_SHARE * len(sizes)), 2 if len(sizes) >= 10 else 1)
    rank = max(len(sizes) - 1 - above, 0)
    cap = float(np.partition(sizes, rank)[rank])
    return current if current and 1 / TOLERANCE <= current / cap <= TOLERANCE else cap
