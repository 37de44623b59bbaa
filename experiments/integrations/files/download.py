"""Sends rows as a CSV or xlsx file, in flat memory. Text stays text in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from experiments.integrations.files.formulas import guard

Cell = str | int | float | bool | datetime | None
Row = Sequence[Cell]

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
SHEET_ROWS = 1_048_575  # Excel's limit, less the header.


def download(
    name: str, format: str, header: Sequence[str], rows: Iterable[Row]
) -> StreamingHttpResponse:
    content = _csv(header, rows) if format == "csv" else _xlsx(header, iter(rows))
    disposition = content_disposition_header(True, f"{name}.{format}")
    return StreamingHttpResponse(
        content, content_type=FORMATS[format], headers={"Content-Disposition": disposition}
    )


def _csv(header: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    yield "\ufeff".encode()  # Without it, Excel garbles accents.
    remaining = chain([header], rows)
    while batch := list(islice(remaining, 1_000)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in batch)
        yield text.getvalue().encode()


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return guard(cell)
    return cell.astimezone(UTC).isoformat() if isinstance(cell, datetime) else cell


def _xlsx(header: Sequence[str], rows: Iterator[Row]) -> Iterator[bytes]:
    import xlsxwriter

    with TemporaryDirectory() as folder, TemporaryFile() as file:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "use_zip64": True,
            "default_date_format": 'yyyy-mm-dd hh:mm:ss" UTC"',
        }
        with xlsxwriter.Workbook(file, options) as book:
            _add_sheet(book, header, islice(rows, SHEET_ROWS))
            for first in rows:
                _add_sheet(book, header, chain([first], islice(rows, SHEET_ROWS - 1)))
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


def _add_sheet(book: Any, header: Sequence[str], rows: Iterable[Row]) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 24)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    for number, row in enumerate(chain([header], rows)):
        for position, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(number, position, cell)
            elif isinstance(cell, datetime):
                sheet.write_datetime(number, position, cell.astimezone(UTC).replace(tzinfo=None))
            else:
                sheet.write(number, position, cell)
