"""A report as text."""

import sys

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from experiments.analysis.report import Json


def print_report(report: Json) -> None:
    console = Console()
    console.print()
    if report["experiment"]:
        console.print(_text(report["experiment"]["key"], "bold underline"))
    console.print(_text(report["verdict"]["summary"], "bold"))
    console.print(_table(report))
    if cap := report["goal"]["cap"]:
        totals = ", ".join(f"{v['key']} {v['uncapped_total']:,.2f}" for v in report["variants"])
        console.print(_text(f"Each visitor's value is capped at {cap:,.2f}. Uncapped: {totals}."))
    for check in report["health"]:
        if not check["ok"]:
            console.print(_text(f"Warning: {check['message']}", "yellow"))


def _table(report: Json) -> Table:
    is_rate = report["goal"]["kind"] == "conversion"
    headings = [
        "Visitors",
        "Converted",
        "Rate" if is_rate else "Value",
        "Lift",
        "95% interval",
        "P(best)",
    ]
    columns = (Column(heading, justify="right", overflow="fold") for heading in headings)
    table = Table(Column("Variant", overflow="fold"), *columns, box=None, pad_edge=False)
    for variant in report["variants"]:
        low, high = variant["lift_interval"] or (None, None)
        table.add_row(
            _text(variant["key"]),
            _number(variant["visitors"], ",.0f"),
            _number(variant["conversions"], ",.0f"),
            _number(variant["rate"], ".2%" if is_rate else ",.4g") or "no data yet",
            _number(variant["lift"], "+.1%"),
            "" if low is None or high is None else f"{low:+.1%} to {high:+.1%}",
            _number(variant["prob_best"], ".1%"),
        )
    return table


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _text(text: str, style: str = "") -> Text:
    """A file's text is neither markup nor an escape sequence, and may not fit the terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    text = text.encode(encoding, "replace").decode(encoding)
    return Text("".join(char if char.isprintable() else "?" for char in text), style)
