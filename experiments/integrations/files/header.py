"""Finds a table's header among its first rows, by the column names that the caller expects."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice

SEARCHED_ROWS = 50
PADDING = " \t\n\r\u00a0\u202f\u3000\u200b\ufeff\x00\x1a"


@dataclass(frozen=True)
class Header:
    number: int
    cells: list[str]
    recognised: int

    @property
    def rank(self) -> tuple[int, int]:
        return self.recognised, sum(map(bool, self.cells))


def plain_name(name: str) -> str:
    """`E-mail address`, `emailAddress` and `Email address (work)` are all `emailaddress`."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name)


def find_header(rows: Iterable[list[str]], known: Collection[str]) -> Header:
    """The first row with the most known names, so a title above it does no harm."""
    names = {plain_name(name) for name in known} - {""}
    candidates = []
    for number, row in enumerate(islice(rows, SEARCHED_ROWS), start=1):
        cells = [cell.strip(PADDING) for cell in row]
        recognised = len(names & {plain_name(cell) for cell in cells if cell})
        candidates.append(Header(number, cells, recognised))
    return max(candidates, key=lambda header: header.rank, default=Header(0, [], 0))


def column_names(cells: list[str]) -> list[str]:
    """A distinct name for every column, including unnamed and repeated ones."""
    names: list[str] = []
    for position, cell in enumerate(cells, start=1):
        name = " ".join(cell.split()) or f"(column {position})"
        while name in names:
            name = f"{name} (column {position})"
        names.append(name)
    return names
