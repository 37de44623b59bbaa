"""Charts drawn on the server as SVG, so they print and need no script.

Positions are percentages of the plot, which lets it stretch while its text keeps its size.
Render one with `{% include "report/chart.html" with chart=... %}`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.report.history import thinned

Format = Callable[[float], str]
TICKS = 5
MAX_READINGS = 30


@dataclass(frozen=True)
class Series:
    name: str
    x: ArrayLike
    y: ArrayLike
    colour: int | None = None
    """0 is the control's grey. By default, the series' place in the list."""


@dataclass(frozen=True)
class Tick:
    at: str
    label: str


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    marks: Sequence[float] = ()

    @classmethod
    def around(cls, values: ArrayLike, *, widen: bool = False) -> Self:
        """With marks at round numbers; `widen` stretches the ends to the next of them."""
        low, high = float(np.min(values)), float(np.max(values))
        if high - low <= 1e-12 * abs(high):
            high = low + (abs(low) or 1) / 10
        rough = (high - low) / TICKS
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * n for n in (1, 2, 2.5, 5, 10) if power * n >= rough * 0.999)
        if widen:
            low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
        marks = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
        return cls(low, high, [mark * step for mark in marks])

    def place(self, value: float) -> float:
        return min(max(100 * (value - self.low) / (self.high - self.low), 0), 100)

    def at(self, value: float) -> str:
        return f"{self.place(value):.2f}%"

    def ticks(self, label: Format, *, upward: bool = False) -> list[Tick]:
        ends = self.low + self.high
        return [Tick(self.at(ends - m if upward else m), label(m)) for m in self.marks]


@dataclass(frozen=True)
class Shape:
    name: str
    colour: int
    line: str
    area: str = ""


@dataclass(frozen=True)
class Reading:
    """The values at one x, shown when the pointer is in the strip around it."""

    at: str
    start: str
    width: str
    text: str


@dataclass(frozen=True)
class Chart:
    title: str
    """Read out in place of the picture."""
    kind: str
    shapes: list[Shape]
    x_ticks: list[Tick]
    y_ticks: list[Tick] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)


def plain(number: float) -> str:
    return f"{number:z,.10g}"


def percent(fraction: float) -> str:
    return f"{fraction * 100:z,.6g}%".replace("-", "\N{MINUS SIGN}")


def line_chart(
    title: str,
    series: Sequence[Series],
    *,
    x_format: Format = plain,
    y_format: Format = plain,
    x_axis: Axis | None = None,
    y_axis: Axis | None = None,
) -> Chart:
    across = x_axis or Axis.around(np.hstack([each.x for each in series]))
    up = y_axis or Axis.around(np.hstack([each.y for each in series]), widen=True)
    shapes = [
        Shape(each.name, _colour(each, place), _path(across, up, each.x, each.y))
        for place, each in enumerate(series)
    ]
    ticks = across.ticks(x_format), up.ticks(y_format, upward=True)
    return Chart(title, "lines", shapes, *ticks, _readings(series, across, x_format, y_format))


def density_chart(title: str, series: Sequence[Series], *, x_format: Format = percent) -> Chart:
    """Each curve is scaled to its own peak if one would otherwise flatten the rest."""
    across = Axis.around(np.hstack([each.x for each in series]))
    peaks = [float(np.max(each.y)) for each in series]
    shapes = []
    for place, (each, peak) in enumerate(zip(series, peaks, strict=True)):
        line = _path(across, Axis(0, 1.04 * min(max(peaks), 4 * peak)), each.x, each.y)
        first, last = (across.place(x) for x in np.asarray(each.x)[[0, -1]])
        area = f"{line} {last:.2f},100 {first:.2f},100Z"
        shapes.append(Shape(each.name, _colour(each, place), line, area))
    return Chart(title, "curves", shapes, across.ticks(x_format))


def share_chart(
    title: str, series: Sequence[Series], *, x_format: Format = plain, x_axis: Axis | None = None
) -> Chart:
    """Shares of a whole, stacked. All series have the same x."""
    x = np.asarray(series[0].x)
    across, up = x_axis or Axis.around(x), Axis.around([0, 1])
    below, shapes = np.zeros(len(x)), []
    for place, each in enumerate(series):
        above = below + np.asarray(each.y, dtype=float)
        outline = _path(across, up, np.append(x, x[::-1]), np.append(above, below[::-1]))
        shapes.append(Shape(each.name, _colour(each, place), "", f"{outline}Z"))
        below = above
    ticks = across.ticks(x_format), up.ticks(percent, upward=True)
    return Chart(title, "shares", shapes, *ticks, _readings(series, across, x_format, percent))


def _readings(
    series: Sequence[Series], across: Axis, x_format: Format, y_format: Format
) -> list[Reading]:
    every = np.unique(np.hstack([each.x for each in series]))
    points = every[thinned(len(every), MAX_READINGS)]
    edges = [across.place(x) for x in (across.low, *(points[1:] + points[:-1]) / 2, across.high)]
    lines = [[x_format(x)] for x in points]
    for each in series:
        values = np.interp(points, np.array(each.x, float), np.array(each.y, float), left=np.nan)
        for line, value in zip(lines, values, strict=True):
            if not np.isnan(value):
                line.append(f"{each.name}: {y_format(float(f'{value:.3g}'))}")
    return [
        Reading(across.at(x), f"{start:.2f}%", f"{end - start:.2f}%", "\n".join(line))
        for x, (start, end), line in zip(points, pairwise(edges), lines, strict=True)
    ]


def _colour(series: Series, place: int) -> int:
    return place if series.colour is None else series.colour


def _path(across: Axis, up: Axis, x: ArrayLike, y: ArrayLike) -> str:
    points = zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)
    return "M" + " ".join(f"{across.place(a):.2f},{100 - up.place(b):.2f}" for a, b in points)
