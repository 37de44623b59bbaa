"""Filters and tags that every page may use: `{% load ui %}`."""

from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from experiments.dashboard import checklist, navigation
from experiments.models import Experiment, tasks_are_running

register = template.Library()

MISSING = "\N{EN DASH}"
VARIANT_HUES = 7


@register.filter
def percent(fraction: float | None, digits: int = 1) -> str:
    return f"{fraction:z,.{digits}%}" if isinstance(fraction, int | float) else MISSING


@register.filter
def signed_percent(fraction: float | None, digits: int = 1) -> str:
    if not isinstance(fraction, int | float):
        return MISSING
    return f"{fraction:+z,.{digits}%}".replace("-", "\N{MINUS SIGN}")


@register.filter
def share(fraction: float) -> str:
    """A setting as someone would type it: 50%, 0.25%."""
    return f"{fraction * 100:.3g}%"


@register.filter
def variant_class(position: int) -> str:
    """The CSS class that sets `--variant`. Only the control is grey."""
    return f"variant-{(position - 1) % VARIANT_HUES + 1 if position else 0}"


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("img/icons.svg"),
        name,
    )


@register.inclusion_tag("parts/code.html")
def code_block(code: str) -> dict[str, str]:
    return {"code": code}


@register.inclusion_tag("parts/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    return navigation.sidebar(context.request)


@register.inclusion_tag("parts/tasks_banner.html", takes_context=True)
def tasks_banner(context: template.RequestContext) -> dict[str, bool]:
    return {"stopped": hasattr(context.request, "project") and not tasks_are_running()}


@register.simple_tag(takes_context=True)
def experiment_tabs(context: template.RequestContext, experiment: Experiment) -> list[Any]:
    return navigation.tabs(experiment, context.request.path)


register.simple_tag(checklist.variant_errors)
