"""Finds repeated rows and visitors in two groups, so that nobody is counted twice."""

import numpy as np
import polars as pl

from experiments.integrations.files.batches import ROW
from experiments.integrations.files.errors import FileError, counted, quoted

PLACE = ("experiment", "variant", "day")


def place_of(rows: pl.DataFrame) -> list[str]:
    return [name for name in PLACE if name in rows.columns]


def settle_visitors(rows: pl.DataFrame, notes: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row per visitor, and apart from those the rows of visitors in two groups."""
    repeated = _repeated(rows["visitor"])
    lean = rows.drop("visitor", "content", strict=False)
    if repeated.is_empty():
        return lean, rows.clear()
    involved = rows["visitor"].is_in(repeated.implode())
    again, variant = rows.filter(involved), pl.col("variant")
    mixed = again.select(variant.min().over("visitor") != variant.max().over("visitor")).to_series()
    split, again = again.filter(mixed), again.filter(~mixed)
    if split.height:
        one = split.filter(pl.col("visitor") == split["visitor"][0])
        first, second = one[ROW].filter(one["variant"].is_first_distinct())[:2]
        notes.append(
            f"Left out {counted(split['visitor'].n_unique(), 'visitor')} seen in two groups or "
            f"more, such as the one in rows {first} and {second}."
        )
    if again.height:
        notes.append(f"{_repeats(again, 'visitor')}. Each visitor is counted once.")
    merged = _merged(again).select(lean.columns)
    return pl.concat([lean.filter(~involved), merged], rechunk=False), split


def settle_totals(rows: pl.DataFrame, notes: list[str], goal: str | None) -> pl.DataFrame:
    """Where each variant and day has one row and its copies, the copies go. Otherwise the file is
    split more finely, say by device, and equal rows may be chance."""
    places = rows.select(place_of(rows)).hash_rows()
    if (distinct := places.n_unique()) == rows.height:
        return rows
    if rows["content"].n_unique() == distinct:
        notes.append(f"{_repeats(rows, 'content')}. Exact copies are counted once.")
        return rows.filter(rows["content"].is_first_distinct())
    finer = _repeats(rows.with_columns(place=places), "place")
    if goal:
        raise FileError(
            f"{finer}. They cannot be added up if {quoted(goal)} tells goals apart: name that "
            "column as the experiment column, or keep one goal's rows and remove it."
        )
    notes.append(f"{finer}. They are added up.")
    if rows["content"].n_unique() < rows.height:
        notes.append(f"{_repeats(rows, 'content')}, in every cell. Delete any that are copies.")
    return rows


def _repeated(hashes: pl.Series) -> pl.Series:
    """Sorting needs a fraction of the memory of a hash table."""
    ordered = np.concatenate([chunk.to_numpy() for chunk in hashes.get_chunks()])
    ordered.sort()
    return pl.Series(ordered[1:][ordered[1:] == ordered[:-1]])


def _repeats(rows: pl.DataFrame, key: str) -> str:
    later = rows.filter(~rows[key].is_first_distinct())
    original = rows[ROW].filter(rows[key] == later[key][0])[0]
    found = counted(later.height, "repeated row")
    return f"Found {found}, such as row {later[ROW][0]}, which repeats row {original}"


def _merged(rows: pl.DataFrame) -> pl.DataFrame:
    """On the first day seen, converted if any row says so, with distinct rows' values added."""
    if "content" in rows.columns:
        rows = rows.filter(rows["content"].is_first_distinct())
    outcome = pl.col("value").sum() if "value" in rows.columns else pl.col("conversions").max()
    return rows.group_by("visitor").agg(pl.col(ROW, *place_of(rows)).min(), outcome)
