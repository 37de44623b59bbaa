"""Adds up a results file into each experiment's totals per day and variant. Needs no Django."""

import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from experiments.integrations.files import days, repeats
from experiments.integrations.files.batches import ROW
from experiments.integrations.files.columns import Columns
from experiments.integrations.files.counts import MAX_COUNT
from experiments.integrations.files.errors import FileError, quoted
from experiments.integrations.files.rows import RowReader
from experiments.integrations.files.table import Table
from experiments.stats import choose_cap

MAX_VARIANTS = 100
MAX_GROUPS = 500_000
MEASURES = ("visitors", "conversions", "total", "capped", "squares")


@dataclass(frozen=True)
class FileExperiment:
    """Variants are in the file's order. Each array has one row per day, or a single row."""

    key: str
    variants: list[str]
    days: list[date] | list[int]
    sums: dict[str, NDArray[np.float64]]
    """visitors and conversions; for a value also total, capped and squares (of the capped)."""
    cap: float | None
    conflicts: int | None
    """Visitors left out for being in two groups, if the file has ids."""


def read_experiments(
    table: Table, columns: Columns, decimal: str | None, progress: Callable[[float], None]
) -> list[FileExperiment]:
    reader = RowReader(table, columns, decimal)
    rows = reader.read(progress)
    names = {role: list(labels.codes) or [""] for role, labels in reader.labels.items()}
    day_keys: list[Any] = days.sort_keys(names["day"])
    calendar = sorted(set(day_keys))
    if columns.day:
        ranks = pl.Series([bisect_left(calendar, day) for day in day_keys], dtype=pl.UInt16)
        rows = rows.with_columns(day=ranks.gather(rows["day"]))
    split = None
    if columns.visitors:
        goal = table.find(["goal", "metric", "goal name", "metric name", "metric id"])
        unused = None if goal in columns.by_role().values() else goal
        rows = repeats.settle_totals(rows, table.notes, unused)
    elif columns.visitor:
        rows, split = repeats.settle_visitors(rows, table.notes)
    else:
        table.notes.append("There is no visitor column, so each row counts as one visitor.")
    if rows.is_empty():
        raise FileError("Every visitor is in two groups or more. Check the visitor column.")
    groups = _with_conflicts(_grouped(rows), split).sort("experiment", ROW)
    _check_size(groups)
    parts = groupby(groups.iter_rows(named=True), key=itemgetter("experiment"))
    return [_experiment(list(part), names, calendar) for _, part in parts]


def _grouped(rows: pl.DataFrame) -> pl.DataFrame:
    place, frame = repeats.place_of(rows), rows.lazy()
    visitors = pl.col("visitors").cast(pl.Int64).sum() if "visitors" in rows.columns else pl.len()
    if "value" in rows.columns:
        value = pl.col("value")
        frame = frame.with_columns(cap=_caps(rows))
        capped = value.clip(-pl.col("cap"), pl.col("cap"))
        sums = {
            "conversions": (value != 0).sum(),
            "total": value.sum(),
            "capped": capped.sum(),
            "squares": (capped**2).sum(),
            "cap": pl.col("cap").first(),
        }
    else:
        sums = {"conversions": pl.col("conversions").cast(pl.Int64).sum()}
    query = frame.group_by(place).agg(pl.col(ROW).min(), visitors=visitors, **sums)
    return query.collect(engine="streaming")


def _check_size(groups: pl.DataFrame) -> None:
    size = pl.n_unique("day").cast(pl.Int64) * pl.n_unique("variant")
    if groups.group_by("experiment").agg(size=size)["size"].sum() > MAX_GROUPS:
        raise FileError(
            f"Variants times days, over all experiments, exceed the limit of {MAX_GROUPS:,}. "
            "Check the variant and day columns."
        )


def _with_conflicts(groups: pl.DataFrame, split: pl.DataFrame | None) -> pl.DataFrame:
    """Rows that were left out still say which variants there are, and which came first."""
    place = repeats.place_of(groups)
    if split is not None:
        once = pl.col("visitor").is_first_distinct()
        left_out = (
            split.with_columns(conflicts=once).group_by(place).agg(pl.min(ROW), pl.sum("conflicts"))
        )
        groups = pl.concat([groups, left_out], how="diagonal").fill_null(0)
    return groups.with_columns(**{name: pl.lit(0) for name in repeats.PLACE if name not in place})


def _caps(rows: pl.DataFrame) -> pl.Expr:
    if "experiment" not in rows.columns:
        return pl.lit(choose_cap(rows["value"].filter(rows["value"] != 0)) or 0.0)
    buyers = rows.select("experiment", "value").filter(pl.col("value") != 0)
    caps = {code: choose_cap(part["value"]) for (code,), part in buyers.group_by("experiment")}
    return pl.col("experiment").replace_strict(caps, default=0.0, return_dtype=pl.Float64)


def _experiment(
    rows: list[dict[str, Any]], names: dict[str, list[str]], calendar: list[Any]
) -> FileExperiment:
    variants = _variants(rows, names["variant"])
    day_at = {day: at for at, day in enumerate(sorted({row["day"] for row in rows}))}
    sums = {name: np.zeros((len(day_at), len(variants))) for name in MEASURES if name in rows[0]}
    for row in rows:
        for name, table in sums.items():
            table[day_at[row["day"]], variants[row["variant"]]] += row[name]
    if sums["visitors"].sum(0).max() > MAX_COUNT:
        raise FileError(f"A variant has more than the limit of {MAX_COUNT:,} visitors.")
    return FileExperiment(
        key=names["experiment"][rows[0]["experiment"]],
        variants=[names["variant"][variant] for variant in variants],
        days=[calendar[day] for day in day_at],
        sums=sums,
        cap=max(row.get("cap", 0) for row in rows) or None,
        conflicts=sum(row["conflicts"] for row in rows) if "conflicts" in rows[0] else None,
    )


def _variants(rows: list[dict[str, Any]], names: list[str]) -> dict[int, int]:
    """Each variant's position in its experiment, by its code."""
    positions: dict[int, int] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        name = names[row["variant"]]
        likeness = unicodedata.normalize("NFKC", name).casefold()
        if (earlier := spellings.setdefault(likeness, name)) != name:
            raise FileError(
                f"Row {row[ROW]}: the variant {quoted(name)} differs from {quoted(earlier)} only "
                "in case or width. Spell them alike, or give them different names."
            )
        if positions.setdefault(row["variant"], len(positions)) >= MAX_VARIANTS:
            raise FileError(
                f"Row {row[ROW]}: an experiment has more than the limit of {MAX_VARIANTS} "
                "variants. Check the variant and experiment columns."
            )
    return positions
