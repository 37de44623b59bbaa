"""Groups a column of dates or times by day, and puts the days in order."""

import re
from contextlib import suppress
from datetime import date, datetime

import polars as pl
from dateutil import parser

YEAR_FIRST = re.compile(r"\d{4}")


def without_time(texts: pl.Series) -> pl.Series:
    """The day as it is written, in whatever time zone that is; UTC for Unix times."""
    if texts.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}").all():
        return texts.str.slice(0, 10)
    if texts.str.contains(r"^1[0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?$").all():
        seconds = texts.str.slice(0, 10).cast(pl.Int64)
        return (seconds // 86_400).cast(pl.Date).cast(pl.String)
    if texts.str.contains(
        r"^[45][0-9]{4}(?:[.,][0-9]+)?$"
    ).all():  # A spreadsheet's serial numbers.
        return (texts.str.slice(0, 5).cast(pl.Int32) - 25_569).cast(pl.Date).cast(pl.String)
    return texts.str.replace(r"(?:T|,?\s+)[0-9]{1,2}:[0-9]{2}.*$", "")


def sort_keys(labels: list[str]) -> list[date] | list[int]:
    """Dates if all the labels are dates, else their numbers, else their order in the file.

    01/02/2026 is read in the way that makes the days closest together. Only the order of the days
    depends on that, never which rows share a day.
    """
    if all(re.fullmatch(r"\D*\d{1,4}", label, re.ASCII) for label in labels):
        numbers = [int(re.sub(r"\D", "", label, flags=re.ASCII)) for label in labels]
        if len({label.rstrip("0123456789") for label in labels}) == 1:
            return numbers
    readings = []
    for day_first in (False, True):
        with suppress(ValueError, ArithmeticError):
            readings.append([_date(label, day_first) for label in labels])
    if not readings:
        return list(range(len(labels)))
    return min(readings, key=lambda days: (-len(set(days)), max(days) - min(days)))


def _date(label: str, day_first: bool) -> date:
    day_first = day_first and not YEAR_FIRST.match(label)
    return parser.parse(
        label, default=datetime(2000, 1, 1), dayfirst=day_first, ignoretz=True
    ).date()
