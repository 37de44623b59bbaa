"""CUPED: take out the noise that a visitor's past explains (Deng and others, 2013)."""

import numpy as np

from experiments.stats.sample import Floats, History, Sample, divide, read_counts, read_table

# Below these, the slope is mostly noise, and exact Beta posteriors are worth more than the gain.
MIN_CONVERSIONS = 100
MIN_GAIN = 0.01


def apply_cuped(sample: Sample, history: History | None) -> tuple[Sample, float]:
    """The sample of y - slope·(x - mean x), and the share of variance that this removed.

    The slope ignores which variant a visitor saw, so it cannot favour one.
    """
    if history is None:
        return sample, 0.0
    visitors, conversions, y, yy = sample.tables()
    x = read_table("history.total", history.total, like=visitors)
    xx = read_counts("history.squares", history.squares, like=visitors)
    xy = read_table("history.products", history.products, like=visitors)

    mean_x = divide(x.sum(1), visitors.sum(1))[:, None]
    xx = xx - 2 * mean_x * x + visitors * mean_x**2
    xy = xy - mean_x * y
    x = x - visitors * mean_x
    spread_y = _spread(visitors, y, yy)
    if conversions.sum() < MIN_CONVERSIONS or xx.sum() <= 1e-9 or spread_y <= 0:
        return sample, 0.0
    slope = xy.sum() / xx.sum()
    gain = min(float(slope * xy.sum() / spread_y), 1.0)
    if gain < MIN_GAIN:
        return sample, 0.0
    squares = np.maximum(yy - 2 * slope * xy + slope**2 * xx, 0)
    return Sample(visitors, conversions, y - slope * x, squares, binary=False), gain


def _spread(visitors: Floats, total: Floats, squares: Floats) -> float:
    return float(squares.sum() - divide(total.sum(1) ** 2, visitors.sum(1)).sum())
