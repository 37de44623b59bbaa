"""Reads a CSV file or a workbook, as people really save them, as rows of text in flat memory."""

import csv
import io
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from experiments.integrations.files import workbook
from experiments.integrations.files.errors import FileError, quoted
from experiments.integrations.files.header import (
    PADDING,
    Header,
    column_names,
    find_header,
    plain_name,
)

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 1_000
MAX_LINE = 1_000_000
DELIMITERS = ",;\t|"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@dataclass
class Table:
    """A table, positioned after its header. It can be read once."""

    columns: list[str]
    delimiter: str
    text: "io.TextIOWrapper[IO[bytes]]"
    size: int
    last_row: int
    """The number of the last row read, as a spreadsheet would show it."""
    notes: list[str] = field(default_factory=list)

    def find(self, names: Iterable[str]) -> str | None:
        """The column with the first of these names, whatever its case and punctuation."""
        return next((column for name in names for column in self.spelled_like(name)), None)

    def spelled_like(self, name: str) -> list[str]:
        plain = plain_name(name)
        return [column for column in self.columns if plain and plain_name(column) == plain]

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that is not empty, with its number; cells are trimmed, and "" if missing."""
        for record in self.records(iter(self.read_line, "")):
            cells = [cell.strip(PADDING) for cell in record]
            if any(cells) and cells != self.columns:
                yield self.last_row, dict(zip(self.columns, cells, strict=True))

    def records(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Parses lines into rows as wide as the header, empty ones included."""
        width = len(self.columns)
        try:
            for cells in _parse(lines, self.delimiter, strict=True):
                self.last_row += 1
                if extra := "".join(cells[width:]).strip(PADDING):
                    raise FileError(
                        f"Row {self.last_row} has more cells than the header: {quoted(extra)} is "
                        f"left over. Put quotes around any cell that holds {self.delimiter!r}."
                    )
                yield cells[:width] + [""] * (width - len(cells))
        except csv.Error as error:
            raise FileError(
                f"Row {self.last_row + 1} cannot be read ({error}). Check its quotation marks."
            ) from error

    def read_line(self) -> str:
        line = self.text.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise FileError(f"A line is longer than the limit of {MAX_LINE:,} characters.")
        return line

    @property
    def share_read(self) -> float:
        return self.text.buffer.tell() / self.size


@contextmanager
def open_table(
    source: Path | IO[bytes],
    known: Collection[str],
    *,
    sheet: str | None = None,
    headless: Sequence[str] = (),
    max_bytes: int = MAX_BYTES,
) -> Iterator[Table]:
    """Opens a path or a seekable binary file. Any fault in it raises `FileError`.

    `known` are the column names that mark the header. A file with none of them is read as having
    no header and the columns `headless`, if those are given.
    """
    with ExitStack() as stack:
        file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
        if _size(file) > max_bytes:
            raise FileError(f"The file is larger than the limit of {max_bytes // 10**6:,} MB.")
        note, delimiters = "", DELIMITERS
        if file.read(4) in workbook.SIGNATURES:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            file.seek(0)
            with (folder / "book").open("wb") as copy:
                shutil.copyfileobj(file, copy)
            note = workbook.sheet_to_csv(folder / "book", folder / "sheet", known, sheet)
            file, delimiters = stack.enter_context((folder / "sheet").open("rb")), ","
        encoding = _encoding(file)
        size = _size(file)
        text = io.TextIOWrapper(file, encoding)
        stack.callback(text.detach)  # The caller's file stays open.
        try:
            table = _after_header(text, size, delimiters, known, headless)
            table.notes += [note] if note else []
            if not encoding.lower().startswith("utf"):
                table.notes.append("Read as Western European text. If names look wrong, use UTF-8.")
            yield table
        except UnicodeError as error:
            raise FileError(f"The file is not all {encoding} text. Save it as UTF-8.") from error


def _size(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


def _encoding(file: IO[bytes]) -> str:
    """Judged on the first block that is not plain ASCII, which says nothing of the rest."""
    file.seek(0)
    for number, block in enumerate(iter(lambda: file.read(1 << 16), b"")):
        if not block.isascii() or (number == 0 and b"\x00" in block[:4]):
            import chardet

            sample = block + file.read(1 << 16)
            if encoding := chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]:
                return encoding
            raise FileError("This is neither a CSV file nor an Excel workbook.")
    return "utf-8"


def _parse(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _first_rows(sample: str, delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # Under the wrong delimiter, a cell can seem endless.
        yield from _parse(io.StringIO(sample), delimiter)


def _after_header(
    text: "io.TextIOWrapper[IO[bytes]]",
    size: int,
    delimiters: str,
    known: Collection[str],
    headless: Sequence[str],
) -> Table:
    sample = text.read(MAX_LINE)
    if not sample.strip(PADDING + delimiters):
        raise FileError("The file is empty.")
    headers = {each: find_header(_first_rows(sample, each), known) for each in delimiters}
    delimiter = max(headers, key=lambda each: headers[each].rank)
    header = headers[delimiter]
    if headless and not header.recognised:
        header = Header(0, list(headless), 0)
    if not any(header.cells):
        raise FileError("No header was found: a row near the top must name the columns.")
    if len(header.cells) > MAX_COLUMNS:
        raise FileError(f"The file has more than the limit of {MAX_COLUMNS:,} columns.")
    text.seek(0)
    table = Table(column_names(header.cells), delimiter, text, size, header.number)
    above = _parse(iter(table.read_line, ""), delimiter)
    for _ in range(header.number):
        next(above)
    return table
