"""Reads a column of values, whose decimal mark may only show late in the file."""

from dataclasses import dataclass, field

import polars as pl

from experiments.integrations.files.batches import ROW
from experiments.integrations.files.cells import cell_error
from experiments.integrations.files.counts import MISSING
from experiments.integrations.files.errors import FileError

MAX_AMOUNT = 1e12
ORNAMENTS = r"[\s'\u2019\p{Sc}]|^(?:[A-Z]{3}|R\$|kr\.?)|(?:[A-Z]{3}|kr\.?|zł)$"
OTHER_MARK = {".": ",", ",": "."}


@dataclass
class Amounts:
    """`1,234` is read as 1.234 at first; `scale` corrects it once all the column is seen."""

    column: str
    decimal: str | None
    """The decimal mark that the user named."""
    presumed: str | None
    """The decimal mark if the column gives no sign of one."""
    evident: set[str] = field(default_factory=set)
    doubtful: dict[str, list[pl.Series]] = field(default_factory=dict)
    example: FileError | None = None

    def read(self, frame: pl.DataFrame) -> pl.Series:
        values = frame[self.column].cast(pl.Float64, strict=False)
        at = (values != 0).fill_null(True).arg_true()
        texts, numbers = frame[self.column].gather(at), values.gather(at)
        doubts = r"\." if self.decimal == "," else r"\.[0-9]{3}$"
        plain = (numbers.abs() <= MAX_AMOUNT).fill_null(False) & ~texts.str.contains(doubts)
        if "." not in self.evident and texts.filter(plain).str.contains(".", literal=True).any():
            self.evident.add(".")
        if len(at := at.filter(~plain)):
            values.scatter(at, self._written_out(frame[at]))
        return values

    def scale(self, rows: pl.Series) -> pl.Series:
        """The factor, 1 or 1,000, for the value in each of these rows."""
        marks = self.evident or ({self.presumed} if self.presumed else set())
        if self.example and len(marks) != 1:
            raise self.example
        grouped = [r for mark, parts in self.doubtful.items() if mark not in marks for r in parts]
        if not grouped:
            return pl.Series([1])
        return rows.is_in(pl.concat(grouped).implode()).cast(pl.UInt16) * 999 + 1

    def _written_out(self, frame: pl.DataFrame) -> pl.Series:
        text = frame[self.column].str.normalize("NFKC")
        text = text.set(text.str.to_lowercase().is_in(MISSING), "0")
        text = text.str.replace_all(ORNAMENTS, "").str.replace(r"^\((.*)\)$|^\u2212(.*)", "-$1$2")
        if self.decimal:
            values = _parse(text, self.decimal)
        else:
            values = self._under_either_mark(frame, text)
        if (bad := (values.abs() > MAX_AMOUNT).fill_null(True)).any():
            problem = f"but must be a number within ±{MAX_AMOUNT:,.0f}"
            raise cell_error(frame, self.column, frame[self.column].filter(bad)[0], problem)
        return values

    def _under_either_mark(self, frame: pl.DataFrame, text: pl.Series) -> pl.Series:
        read = {mark: _parse(text, mark) for mark in OTHER_MARK}
        differ = (read["."] != read[","]).fill_null(False)
        for mark, other in OTHER_MARK.items():
            if (read[mark].is_not_null() & read[other].is_null()).any():
                self.evident.add(mark)
            if (doubtful := differ & text.str.contains(mark, literal=True)).any():
                self.doubtful.setdefault(mark, []).append(frame[ROW].filter(doubtful))
        if differ.any() and not self.example:
            problem = "which could have decimals or thousands. Name the decimal mark"
            first = frame[self.column].filter(differ)[0]
            self.example = cell_error(frame, self.column, first, problem)
        point, comma = read["."], read[","]
        return comma.zip_with((comma.abs() < point.abs()).fill_null(False) | point.is_null(), point)


def _parse(text: pl.Series, decimal: str) -> pl.Series:
    group = OTHER_MARK[decimal]
    whole = rf"[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}|[0-9]*"
    valid = text.str.contains(rf"^[+-]?(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][+-]?[0-9]+)?$")
    plain = text.str.replace_all(group, "", literal=True).str.replace(decimal, ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(~valid, None)
