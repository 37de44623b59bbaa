"""Independent posteriors, one per variant: Beta for rates and normal for values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from experiments.stats.sample import Floats, Mask

# Where each posterior puts its panels, in standard deviations or their like.
STEPS = np.array([-6, -4.3, -3, -2, -1, 0, 1, 2, 3, 4.3, 6])
CURVE_TAIL = 0.0005


@dataclass(frozen=True)
class Beta:
    """Integrated over the log odds, where every Beta density is smooth and has one peak."""

    a: Floats
    b: Floats

    @property
    def mean(self) -> Floats:
        return self.a / (self.a + self.b)

    @property
    def deviation(self) -> Floats:
        return np.sqrt(self.mean * (1 - self.mean) / (self.a + self.b + 1))

    def select(self, variants: Mask) -> Self:
        return type(self)(self.a[variants], self.b[variants])

    def quantiles(self, levels: Floats) -> Floats:
        return np.asarray(special.betaincinv(self.a[:, None], self.b[:, None], levels))

    def density(self, rates: Floats) -> Floats:
        a, b = self.a[:, None], self.b[:, None]
        log = special.xlogy(a - 1, rates) + special.xlog1py(b - 1, -rates) - special.betaln(a, b)
        return np.asarray(np.exp(log))

    def breaks(self) -> Floats:
        """Near the quantiles at STEPS, by Newton's method on the fall of the log density."""
        a, b = self.a[:, None], self.b[:, None]
        peak = np.log(a / b)
        steps = STEPS[STEPS != 0]
        points = peak + steps * np.sqrt(1 / a + 1 / b)
        target = self.log_height(peak) - steps**2 / 2
        for _ in range(3):
            points -= (self.log_height(points) - target) / (a - (a + b) * special.expit(points))
        return np.sort(np.hstack([peak, points]))

    def log_height(self, points: Floats) -> Floats:
        """The log density of the log odds, up to a constant for each variant."""
        a, b = self.a[:, None], self.b[:, None]
        return np.asarray(a * special.log_expit(points) + b * special.log_expit(-points))

    def outcome(self, points: Floats) -> Floats:
        return np.asarray(special.expit(points))


@dataclass(frozen=True)
class Normal:
    mean: Floats
    deviation: Floats

    def select(self, variants: Mask) -> Self:
        return type(self)(self.mean[variants], self.deviation[variants])

    def quantiles(self, levels: Floats) -> Floats:
        return np.asarray(self.mean[:, None] + self.deviation[:, None] * special.ndtri(levels))

    def density(self, values: Floats) -> Floats:
        scale = self.deviation[:, None] * np.sqrt(2 * np.pi)
        return np.asarray(np.exp(self.log_height(values)) / scale)

    def breaks(self) -> Floats:
        return np.asarray(self.mean[:, None] + self.deviation[:, None] * STEPS)

    def log_height(self, points: Floats) -> Floats:
        return -(((points - self.mean[:, None]) / self.deviation[:, None]) ** 2) / 2

    def outcome(self, points: Floats) -> Floats:
        return points


Posterior = Beta | Normal


@dataclass(frozen=True)
class Curves:
    """Points to draw, one row per variant. Each row spans its own posterior, however narrow."""

    x: Floats
    density: Floats


def curves(posterior: Posterior, points: int = 81) -> Curves:
    low, high = posterior.quantiles(np.array([CURVE_TAIL, 1 - CURVE_TAIL])).T
    x = np.linspace(low, high, points, axis=1)
    return Curves(x, posterior.density(x))
