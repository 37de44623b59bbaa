"""Reading a list of addresses from a file, in flat memory."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from django.core.exceptions import ValidationError

from experiments.integrations.email import addresses, links
from experiments.integrations.files.errors import FileError, quoted
from experiments.integrations.files.header import plain_name
from experiments.integrations.files.table import Table, open_table
from experiments.lifecycle.rules import require

MAX_BYTES = 100_000_000
MAX_RECIPIENTS = 1_000_000
MAX_COLUMNS = 100
MAX_CELL = 2_000
MAX_NAMED_ROWS = 20
BATCH = 2_000
ADDRESS_COLUMNS = ("email", "email address", "mail", "recipient", "subscriber email", "to")


class Entry(NamedTuple):
    visitor: str
    address: str
    fields: str  # A JSON object.


@dataclass
class Upload:
    """What became of a file's rows."""

    read: int = 0
    added: int = 0
    skipped: int = 0
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def repeated(self) -> int:
        return self.read - self.added


@contextmanager
def read(file: IO[bytes]) -> Iterator[tuple[Upload, Iterator[list[Entry]]]]:
    """Each address's first row, in batches. A fault anywhere in the file hands on nobody.

    They come in the order of their random visitor ids, which is the order of sending. Stored in
    the file's order, each batch that is sent would rewrite a page of the table for every row.
    """
    upload = Upload()
    with closing(sqlite3.connect("")) as spool:  # No name makes it a temporary file.
        spool.execute("CREATE TABLE list (visitor, address UNIQUE COLLATE NOCASE, fields)")
        insert = "INSERT OR IGNORE INTO list VALUES (?, ?, ?)"
        try:
            with open_table(
                file, ADDRESS_COLUMNS, headless=["email"], max_bytes=MAX_BYTES
            ) as table:
                spool.executemany(insert, _entries(table, upload))
        except FileError as error:
            raise ValidationError({"file": " ".join([*upload.notes[:1], str(error)])}) from None
        require(upload.read, "file", " ".join(["The file has no address.", *upload.notes[:3]]))
        rows = spool.execute("SELECT * FROM list ORDER BY visitor")
        yield upload, iter(lambda: list(map(Entry._make, rows.fetchmany(BATCH))), [])


def _entries(table: Table, upload: Upload) -> Iterator[Entry]:
    column = table.find(ADDRESS_COLUMNS) or table.columns[0]
    if len(table.columns) > MAX_COLUMNS:
        raise FileError(f"A list has at most {MAX_COLUMNS} columns.")
    names: dict[str, str] = {}
    for name in table.columns:
        if name != column and plain_name(name):
            names.setdefault(plain_name(name), name)
    upload.columns, upload.notes = list(names.values()), list(table.notes)
    if not table.last_row:
        upload.notes.append("With no column called “email”, each line was read as an address.")
    for number, row in table.rows():
        if upload.read + upload.skipped >= MAX_RECIPIENTS:
            raise FileError(f"A list has at most {MAX_RECIPIENTS:,} rows.")
        address = addresses.parse(row[column])
        cells = {key: row[name].replace("\0", "") for key, name in names.items() if row[name]}
        if address is None:
            _skip(upload, f"Row {number}: {quoted(row[column])} is not an email address.")
        elif any(len(cell) > MAX_CELL for cell in cells.values()):
            _skip(upload, f"Row {number} has a cell of more than {MAX_CELL:,} characters.")
        else:
            upload.read += 1
            yield Entry(links.new_visitor(), address, json.dumps(cells))


def _skip(upload: Upload, cause: str) -> None:
    upload.skipped += 1
    if upload.skipped <= MAX_NAMED_ROWS:
        upload.notes.append(cause)
