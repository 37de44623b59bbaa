"""How the estimates moved as visitors came."""

from collections.abc import Sequence

import numpy as np

from experiments.analysis.report.tally import Json, Tally
from experiments.stats.cuped import apply_cuped
from experiments.stats.estimate import estimate
from experiments.stats.sample import Sample

MAX_POINTS = 24


def thinned(length: int, most: int) -> list[int]:
    """At most `most` evenly spaced positions, with the first and the last."""
    return sorted(set(np.linspace(0, length - 1, min(length, most)).round().astype(int).tolist()))


def rate_history(tally: Tally, labels: Sequence[str], adjusted: bool) -> list[Json]:
    """Each variant's estimate from the visitors up to each label. Periods may share a label."""
    sample, _ = apply_cuped(tally.sample, tally.history)
    ends = list({label: row + 1 for row, label in enumerate(labels)}.items())
    points = []
    for label, end in (ends[index] for index in thinned(len(ends), MAX_POINTS)):
        visitors, conversions, total, squares = (table[:end] for table in sample.tables())
        so_far = Sample(visitors, conversions, total, squares, sample.binary)
        means = estimate(so_far, adjusted and end > 1).mean.tolist()
        rates = [mean if seen else None for mean, seen in zip(means, visitors.sum(0), strict=True)]
        points.append({"time": label, "visitors": round(visitors.sum()), "rates": rates})
    return points
