"""Every variant against one other, summed over periods (Mantel and Haenszel, 1959)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from experiments.stats.sample import Floats, Sample, divide

# Below this many expected conversions, a difference of values is far from normal.
MIN_VALUE_CONVERSIONS = 5

Interval = tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """Each period counts by its overlap, n_a·n_b / (n_a + n_b). One entry per variant."""

    base: Floats
    """The sum of overlap times the reference variant's mean."""
    score: Floats
    """The sum of overlap times the difference of means."""
    variance: Floats
    """The score's variance if the two do not differ; 0 where nothing can be said."""
    scale: Floats
    """The score that a lift of 100% would give."""

    @classmethod
    def against(cls, reference: int, sample: Sample) -> Self:
        n, conversions, total, squares = sample.tables()
        n_a, conversions_a, total_a, squares_a = (t[:, [reference]] for t in sample.tables())
        size = n + n_a
        share, share_a = divide(n, size), divide(n_a, size)
        overlap = n * share_a
        mean = divide(total + total_a, size)
        noise = np.maximum(squares - 2 * mean * total + n * mean**2, 0)
        noise_a = np.maximum(squares_a - 2 * mean * total_a + n_a * mean**2, 0)
        variance = (overlap * divide(noise + noise_a, size - 1)).sum(0)
        if not sample.binary:
            # A small variant with the wider spread, or with one huge order, needs its own variance.
            variance = np.maximum(variance, (share_a**2 * noise + share**2 * noise_a).sum(0))
            expected = (share * share_a * (conversions + conversions_a)).sum(0)
            variance[expected < MIN_VALUE_CONVERSIONS] = 0
        variance[reference] = 0
        base, other = (share * total_a).sum(0), (share_a * total).sum(0)
        # Means of opposite signs cancel when pooled.
        scale = np.maximum(np.abs((overlap * mean).sum(0)), np.minimum(abs(base), abs(other)))
        return cls(base, other - base, variance, scale)

    @property
    def z(self) -> Floats:
        return divide(self.score, np.sqrt(self.variance))

    @property
    def information(self) -> Floats:
        """1 / the variance of the estimated lift."""
        return divide(self.scale**2, self.variance)

    def lift_intervals(self, critical: Floats) -> tuple[Interval | None, ...]:
        """The lifts that a test at this critical z does not reject.

        At a ratio r the score is other - r·base and its variance is r·variance, as for counts.
        """
        other = self.base + self.score
        exists = (self.variance > 0) & (self.base > 0) & (other >= 0) & np.isfinite(critical)
        ratio = divide(other, self.base)
        slack = divide(np.where(exists, critical, 0) ** 2 * self.variance, 2 * self.base**2)
        reach = np.sqrt(np.maximum(slack * (slack + 2 * ratio), 0))
        return tuple(
            (float(middle - half), float(middle + half)) if known else None
            for middle, half, known in zip(ratio + slack - 1, reach, exists, strict=True)
        )
