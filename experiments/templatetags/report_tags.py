"""`{% report_body report %}` shows any report. Its page links static/report/report.css."""

import math
from collections.abc import Sequence

from django import template

from experiments.analysis.report import Json, wording
from experiments.dashboard.report import pictures
from experiments.dashboard.report.layout import layout
from experiments.templatetags import ui

WIDEST_RANGE = 100  # An upper end past a hundredfold is only noise.

register = template.Library()
register.filter(pictures.moment)
register.filter(wording.roughly)


@register.inclusion_tag("report/body.html")
def report_body(report: Json, actions: str = "", **context: object) -> Json:
    """`actions` names a template of buttons for under the verdict, which gets `context`."""
    return layout(report) | {"actions": actions, **context}


@register.filter
def rate(number: float | None, goal: Json) -> str:
    """A conversion rate or a value per visitor, to three significant digits or more."""
    if number is None:
        return ui.MISSING
    if goal["kind"] == "conversion":
        return ui.percent(number, _digits(100 * number, least=1))
    return amount(number, goal, _digits(number, least=2))


@register.filter
def amount(number: float, goal: Json, digits: int = 2) -> str:
    return pictures.in_currency(f"{number:z,.{digits}f}", goal)


@register.filter
def rate_range(ends: Sequence[float] | None, goal: Json) -> str:
    return " to ".join(rate(end, goal) for end in ends or ())


@register.filter
def lift_range(ends: Sequence[float] | None) -> str:
    if not ends:
        return ""
    low, high = (ui.signed_percent(end, 1 if abs(end) < 0.995 else 0) for end in ends)
    return f"{low} or more" if ends[1] > WIDEST_RANGE else f"{low} to {high}"


@register.filter
def loss(number: float | None, goal: Json) -> str:
    if number is None:
        return ui.MISSING
    is_rate = goal["kind"] == "conversion"
    size = 100 * number if is_rate else number
    shown = f"{max(size, 0.001):.3f} pts" if is_rate else amount(max(size, 0.001), goal, 3)
    return f"<{shown}" if size < 0.001 else shown


@register.filter
def chance(fraction: float | None) -> str:
    return ui.MISSING if fraction is None else wording.share(min(max(fraction, 1e-9), 1 - 1e-9))


@register.filter
def traffic(fraction: float) -> str:
    return wording.share(fraction)


@register.filter
def p_value(number: float | None) -> str:
    if number is None:
        return ui.MISSING
    return "<0.001" if number < 0.001 else f"{number:.{3 if number < 0.1 else 2}f}"


@register.filter
def time_left(days: float) -> str:
    return wording.duration(days).replace("about ", "").replace(" more", "").capitalize()


@register.filter
def colour_class(colour: int) -> str:
    return "variant-others" if colour == pictures.OTHERS else ui.variant_class(colour)


def _digits(number: float, least: int) -> int:
    return min(max(2 - math.floor(math.log10(abs(number) or 1)), least), 5)
