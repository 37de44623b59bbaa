from django import template

from experiments.analysis.report import Json

register = template.Library()


@register.filter
def with_bars(report: Json) -> list[tuple[Json, list[float] | None]]:
    """Each item, with its interval's ends and its rate as shares of the chart's width."""
    widest = max((item["interval"][1] for item in report["items"] if item["interval"]), default=1)
    return [
        (item, ends and [value / widest for value in (ends[0], item["rate"], ends[1])])
        for item in report["items"]
        for ends in [item["interval"]]
    ]
