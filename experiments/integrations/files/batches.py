"""A table's rows as Polars frames of text, a block at a time."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import polars as pl

from experiments.integrations.files.header import PADDING
from experiments.integrations.files.table import Table

BLOCK = 2_000_000
ROW = " row"  # No column's name starts with a space.


def batches(table: Table, used: set[str]) -> Iterator[pl.DataFrame]:
    """`used` columns are trimmed, and a missing cell is "". `ROW` numbers all rows, even empty."""
    signs_of_padding = {*PADDING, '"'} - {"\n", table.delimiter}
    while block := table.text.read(BLOCK) + table.read_line():
        first = table.last_row + 1
        frame = _regular(table, block)
        if frame is None:
            frame = _irregular(table, block)
        if any(sign in block for sign in signs_of_padding):
            frame = frame.with_columns(frame[name].str.strip_chars(PADDING) for name in used)
        table.last_row = first + frame.height - 1
        yield frame.with_row_index(ROW, offset=first)


def _regular(table: Table, block: str) -> pl.DataFrame | None:
    """Polars is many times faster than `csv`, and agrees with it on text that obeys RFC 4180."""
    if '"' in block:
        cell = rf'(?:"(?:[^"]|"")*"|[^"\n\{table.delimiter}]*)'
        if not pl.Series([block]).str.contains(rf"\A(?:{cell}[\n\{table.delimiter}])*{cell}\z")[0]:
            return None
    header = table.delimiter.join(f"c{position}" for position in range(len(table.columns)))
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_csv(
            f"{header}\n{block}".encode(),
            separator=table.delimiter,
            infer_schema=False,
            empty_string_is_null=False,
            truncate_ragged_lines=False,
        )
        frame.columns = table.columns
        return frame
    return None


def _irregular(table: Table, block: str) -> pl.DataFrame:
    lines, rows = io.StringIO(block), []
    # The block's last row may go on past it, inside quotes.
    for cells in table.records(chain(lines, iter(table.read_line, ""))):
        rows.append(cells)
        if lines.tell() == len(block):
            break
    return pl.DataFrame(rows, dict.fromkeys(table.columns, pl.String), orient="row")
