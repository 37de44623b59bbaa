"""Turns a results file into one compact frame of numbers, and refuses an impossible row."""

from collections.abc import Callable
from functools import partial

import polars as pl

from experiments.integrations.files import cells, counts, days
from experiments.integrations.files.amounts import Amounts
from experiments.integrations.files.batches import ROW, batches
from experiments.integrations.files.columns import Columns
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.table import Table

MAX_ROWS = 50_000_000
MAX_EXPERIMENTS = 10_000
MAX_DAYS = 10_000
MAX_VARIANT_NAMES = 60_000
SUMMARIES = {
    *("total", "totals", "grand total", "subtotal", "sum", "total:", "overall", "all variants"),
    *("gesamt", "summe", "gesamtergebnis", "total général", "total general", "totale", "totaal"),
}


class RowReader:
    """Gives the columns `ROW`, `variant` and `conversions` or `value`, and where the file has them
    `experiment`, `day` and `visitors`. Labels become their codes. Two hashes may follow: `visitor`,
    of the id and experiment, and `content`, of the whole row."""

    def __init__(self, table: Table, columns: Columns, decimal: str | None) -> None:
        self.table, self.columns = table, columns
        self.labels = {
            "experiment": cells.Labels("experiment", MAX_EXPERIMENTS),
            "variant": cells.Labels("variant", MAX_VARIANT_NAMES),
            "day": cells.Labels("day", MAX_DAYS),
        }
        self.decimal_point = decimal == "." or (decimal is None and table.delimiter == ",")
        self.amounts = Amounts(columns.value or "", decimal, "." if self.decimal_point else None)
        self.converters = self._converters()
        self.first_summary: int | None = None

    def read(self, progress: Callable[[float], None]) -> pl.DataFrame:
        parts = []
        for batch in batches(self.table, {self.table.columns[0], *self.columns.by_role().values()}):
            if self.table.last_row > MAX_ROWS:
                raise FileError(f"The file has more than the limit of {MAX_ROWS:,} rows.")
            if (data := self._data_rows(batch)).height:
                parts.append(pl.DataFrame(self._numbers(data)))
            progress(self.table.share_read)
        if not parts:
            raise FileError("The file has no rows below its header.")
        if self.first_summary:
            self.table.notes.append(f"Left out rows of totals, such as row {self.first_summary}.")
        rows = pl.concat(parts, rechunk=False)
        if self.columns.value:
            return rows.with_columns(value=rows["value"] * self.amounts.scale(rows[ROW]))
        return rows

    def _converters(self) -> dict[str, cells.Converter]:
        parsers = {role: (labels.code, pl.UInt16) for role, labels in self.labels.items()}
        count = partial(counts.count, decimal_point=self.decimal_point), pl.UInt32
        flag = partial(counts.flag, repeats=self.columns.allows_repeat_conversions), pl.UInt8
        ways = {
            **parsers,
            "visitors": count,
            "conversions": count if self.columns.visitors else flag,
        }
        columns = self.columns.by_role()
        return {
            role: cells.Converter(columns[role], *ways[role]) for role in ways if role in columns
        }

    def _data_rows(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Without empty rows, comments, totals and copies of the header."""
        variant = self.columns.variant or ""
        suspicious = {"", variant.casefold(), *SUMMARIES}
        names = [n for n in batch[variant].unique() if n.casefold() in suspicious or n[0] == "#"]
        if not names:
            return batch
        suspects = batch.filter(batch[variant].is_in(names))
        first, outcome = (
            suspects[self.table.columns[0]],
            self.columns.conversions or self.columns.value or "",
        )
        summary = first.str.to_lowercase().is_in(SUMMARIES)
        summary |= suspects[variant].str.to_lowercase().is_in(SUMMARIES)
        if summary.any():
            self.first_summary = self.first_summary or suspects[ROW].filter(summary)[0]
        used = pl.DataFrame([suspects[name] == "" for name in self.columns.by_role().values()])
        empty = used.select(pl.all_horizontal(pl.all())).to_series()
        comment = first.str.starts_with("#") & (suspects[outcome] == "")
        skipped = summary | empty | comment | (suspects[outcome] == outcome)
        return batch.filter(~batch[ROW].is_in(suspects[ROW].filter(skipped).implode()))

    def _numbers(self, batch: pl.DataFrame) -> dict[str, pl.Series]:
        columns, found = self.columns, {ROW: batch[ROW]}
        if columns.visitors or (columns.visitor and columns.value):
            found["content"] = batch.drop(ROW).hash_rows()
        if columns.day:
            batch = batch.with_columns(days.without_time(batch[columns.day]))
        found |= {role: convert(batch) for role, convert in self.converters.items()}
        if columns.visitor:
            found["visitor"] = _visitor_hashes(batch, columns.visitor, found.get("experiment"))
        if columns.visitors:
            _check_totals(found[ROW], found["visitors"], found["conversions"])
        if columns.value:
            found["value"] = self.amounts.read(batch)
        return found


def _visitor_hashes(batch: pl.DataFrame, column: str, experiment: pl.Series | None) -> pl.Series:
    ids = batch[column]
    if (ids == "").any():
        raise cells.cell_error(batch, column, "", "but every row needs its visitor")
    if experiment is None:
        return ids.hash()
    return pl.DataFrame({"id": ids, "experiment": experiment}).hash_rows()


def _check_totals(rows: pl.Series, visitors: pl.Series, conversions: pl.Series) -> None:
    if len(impossible := (conversions > visitors).arg_true()):
        at = impossible[0]
        raise FileError(
            f"Row {rows[at]}: {conversions[at]:,} conversions of {visitors[at]:,} visitors. "
            "Conversions cannot exceed visitors."
        )
