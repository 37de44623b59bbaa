"""A report's charts. `colours` maps the positions of the variants drawn to their colours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

import numpy as np
from babel.numbers import get_currency_symbol
from django.utils import dateformat, timezone

from experiments import stats
from experiments.analysis.report import Json
from experiments.dashboard.report import charts
from experiments.dashboard.report.charts import Axis, Chart, Format, Series, Tick

Colours = dict[int, int]
OTHERS = -1
# Past this, an early range is cut off so that the rest stay readable.
WIDEST_LIFT = 2.0
DAY = 86_400
TIME_STEPS = (1, 5, 15, 30, 60, 120, 300, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200)
TIME_PATTERNS = (
    (60, "H:i:s"),
    (21_600, "H:i"),
    (DAY, "D H:i"),
    (90 * DAY, "j M"),
    (math.inf, "M Y"),
)


@dataclass(frozen=True)
class Bar:
    """A lift on a shared axis: its estimate, its interval, and what the verdict allows."""

    zero: str
    at: str
    interval: tuple[str, str] | None
    bounds: tuple[str, str] | None


def lift_axis(rows: Sequence[Json]) -> Axis:
    ends = [end for row in rows for end in row.get("lift_interval") or ()]
    bounds = [end for row in rows for end in row["lift_bounds"] or ()]
    lifts = [row["lift"] for row in rows if row["lift"] is not None]
    reach = max([WIDEST_LIFT, *np.abs(lifts) * 1.1, *np.minimum(np.abs(ends), 5 * WIDEST_LIFT)])
    return Axis.around(np.clip([-0.01, 0.01, *ends, *bounds, *lifts], -reach, reach), widen=True)


def lift_bar(row: Json, axis: Axis) -> Bar | None:
    def span(ends: Sequence[float] | None) -> tuple[str, str] | None:
        return (axis.at(ends[0]), axis.at(ends[1])) if ends else None

    if row["lift"] is None:
        return None
    interval, bounds = span(row.get("lift_interval")), span(row["lift_bounds"])
    return Bar(axis.at(0), axis.at(row["lift"]), interval, bounds)


def lift_ticks(axis: Axis) -> list[Tick]:
    return axis.ticks(lambda lift: f"{'+' if lift > 0 else ''}{charts.percent(lift)}")


def curves(report: Json, colours: Colours) -> Chart | None:
    series = []
    for position, colour in colours.items():
        row = report["variants"][position]
        if row["posterior"]:
            family = stats.Beta if "a" in row["posterior"] else stats.Normal
            drawn = stats.curves(family(**{k: np.array([v]) for k, v in row["posterior"].items()}))
            series.append(Series(row["name"], drawn.x[0], drawn.density[0], colour))
    title = "How likely each true rate is, for each variant. The table has the numbers."
    return charts.density_chart(title, series, x_format=_rate_format(report)) if series else None


def rates(report: Json, colours: Colours) -> Chart | None:
    history = report["rate_history"]
    if len(history) < 2:
        return None
    times = [_seconds(point["time"]) for point in history]
    series = []
    for k, colour in colours.items():
        points = [(t, point["rates"][k]) for t, point in zip(times, history, strict=True)]
        if known := [point for point in points if point[1] is not None]:
            x, y = np.transpose(known)
            series.append(Series(report["variants"][k]["name"], x, y, colour))
    if not series:
        return None
    axis, label = _time_axis(min(times), max(times))
    title = "Each variant's estimated rate over time. The table has today's numbers."
    return charts.line_chart(
        title, series, x_axis=axis, x_format=label, y_format=_rate_format(report)
    )


def weights(report: Json, colours: Colours) -> Chart | None:
    history = report["weight_history"]
    if len(history) < 2:
        return None
    starts = [_seconds(point["time"]) for point in history]
    latest = max([_seconds(point["time"]) for point in report["rate_history"]], default=0)
    end = max(latest, starts[-1] + max((starts[-1] - starts[0]) / 20, 1))
    x = np.repeat([*starts, end], 2)[1:-1]
    shares = np.repeat([point["weights"] for point in history], 2, axis=0)
    series = [Series(report["variants"][k]["name"], x, shares[:, k], c) for k, c in colours.items()]
    if len(colours) < len(report["variants"]):
        series.append(Series("All others", x, 1 - shares[:, list(colours)].sum(1), OTHERS))
    axis, label = _time_axis(starts[0], end)
    title = "Each variant's share of new visitors over time. The table has today's shares."
    return charts.share_chart(title, series, x_axis=axis, x_format=label)


def in_currency(number: str, goal: Json) -> str:
    symbol = get_currency_symbol(goal["currency"], "en") if goal["currency"] else ""
    return f"{symbol}{number}".replace(f"{symbol}-", f"\N{MINUS SIGN}{symbol}")


def moment(text: str) -> datetime:
    when = datetime.fromisoformat(text)
    return timezone.make_aware(when) if timezone.is_naive(when) else timezone.localtime(when)


def _seconds(text: str) -> float:
    return moment(text).timestamp()


def _rate_format(report: Json) -> Format:
    goal = report["goal"]
    if goal["kind"] == "conversion":
        return charts.percent
    return lambda value: in_currency(charts.plain(value), goal)


def _time_axis(first: float, last: float) -> tuple[Axis, Format]:
    """Marks at round local times."""
    zone, last = timezone.get_current_timezone(), max(last, first + 1)
    rough = (last - first) / 4
    step = next((step for step in TIME_STEPS if step >= rough), math.ceil(rough / DAY) * DAY)
    start = datetime.fromtimestamp(first, zone)
    midnight = datetime.combine(start.date(), time(), zone)
    skipped = int((start - midnight).total_seconds() // step)
    marks = [(midnight + timedelta(seconds=(skipped + n) * step)).timestamp() for n in range(7)]
    pattern = next(pattern for under, pattern in TIME_PATTERNS if step < under)

    def label(seconds: float) -> str:
        return dateformat.format(datetime.fromtimestamp(seconds, zone), pattern)

    return Axis(first, last, [mark for mark in marks if first <= mark <= last]), label
