"""Turns a workbook's sheet into CSV, in a child process with limited memory, disk and time.

A few kilobytes of xlsx can describe billions of cells, and the parser allocates them all at once.
No check of the archive sees every such trick, so the operating system enforces the limits.
"""

import csv
import json
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from experiments.integrations.files.errors import FileError, listed, quoted
from experiments.integrations.files.header import find_header

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls and encrypted workbooks
MAX_UNPACKED_BYTES = 500_000_000
MAX_MEMORY_BYTES = 1_500_000_000
MAX_SECONDS = 60
TOO_LARGE = (
    f"The workbook is too large: the limits are {MAX_UNPACKED_BYTES // 10**6} MB unpacked, "
    f"{MAX_MEMORY_BYTES / 10**9} GB of memory and {MAX_SECONDS} seconds. Save the sheet as CSV."
)
UNREADABLE = "The workbook is damaged, has a password, or is no spreadsheet. Save it as CSV."


def sheet_to_csv(source: Path, target: Path, known: Collection[str], sheet: str | None) -> str:
    """Writes `sheet`, or else the one with the best header. Returns a note on the choice."""
    if _unpacked_size(source) > MAX_UNPACKED_BYTES:
        raise FileError(TOO_LARGE)
    job = json.dumps([str(source), str(target), list(known), sheet])
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(
            command, input=job, capture_output=True, text=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise FileError(TOO_LARGE) from error
    answer: dict[str, str] = json.loads(child.stdout)
    if "error" in answer:
        raise FileError(answer["error"])
    return answer["note"]


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(part.file_size for part in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise FileError(UNREADABLE) from error


def _convert(source: str, target: str, known: list[str], name: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with Path(source).open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if name is not None and name not in book.sheet_names:
            raise FileError(f"No sheet is named {quoted(name)}. The sheets are {listed(names)}.")
        sheets = map(book.get_sheet_by_name, names if name is None else [name])
        sheet = max(sheets, key=lambda s: find_header(_rows(s), known).recognised, default=None)
    except CalamineError as error:
        raise FileError(TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE) from error
    if sheet is None:
        raise FileError("The workbook has no visible sheet.")
    with Path(target).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(_rows(sheet))
    return f"Read the sheet {quoted(sheet.name)} of {listed(names)}." if len(names) > 1 else ""


def _rows(sheet: "CalamineSheet") -> Iterator[list[str]]:
    if sheet.start is not None:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # The digits that a spreadsheet keeps and shows.
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))  # An error cell's value is such as #DIV/0!


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Refused where a lower limit is already in force, and by macOS.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_UNPACKED_BYTES, MAX_UNPACKED_BYTES))
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


if __name__ == "__main__":
    _limit_resources()
    try:
        print(json.dumps({"note": _convert(*json.load(sys.stdin))}))
    except FileError as refusal:
        print(json.dumps({"error": str(refusal)}))
