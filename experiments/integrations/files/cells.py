"""Turns columns of text into numbers. Each distinct cell is judged once."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from experiments.integrations.files.batches import ROW
from experiments.integrations.files.errors import FileError, quoted
from experiments.integrations.files.formulas import unguard

MAX_LABEL = 500


def cell_error(frame: pl.DataFrame, column: str, text: str, problem: str) -> FileError:
    """Names the first row where `column` holds `text`."""
    row = frame[ROW].filter(frame[column] == text)[0]
    shown = quoted(text) if text else "empty"
    return FileError(f"Row {row}: {quoted(column)} is {shown}, {problem}.")


class Converter:
    """Applies `parse` to a column. Its `ValueError` completes the sentence that names the row."""

    def __init__(self, column: str, parse: Callable[[str], int], dtype: type[pl.DataType]) -> None:
        self.column, self.parse, self.dtype = column, parse, dtype
        self.texts = pl.Enum([])
        self.numbers = pl.Series(dtype=dtype)

    def __call__(self, frame: pl.DataFrame) -> pl.Series:
        cells = frame[self.column]
        # A batch seldom has a text that the last one lacked.
        if (known := cells.cast(self.texts, strict=False)).has_nulls():
            texts = cells.unique(maintain_order=True)
            self.numbers = pl.Series([self._number(frame, t) for t in texts], dtype=self.dtype)
            self.texts = pl.Enum(texts)
            known = cells.cast(self.texts)
        return self.numbers.gather(known.to_physical())

    def _number(self, frame: pl.DataFrame, text: str) -> int:
        try:
            return self.parse(text)
        except ValueError as error:
            raise cell_error(frame, self.column, text, str(error)) from error


@dataclass
class Labels:
    """Numbers the distinct labels of a column, in the order in which they first appear."""

    noun: str
    limit: int
    codes: dict[str, int] = field(default_factory=dict)

    def code(self, text: str) -> int:
        if not text:
            raise ValueError(f"but every row needs its {self.noun}")
        if len(text) > MAX_LABEL:
            raise ValueError(f"which is longer than the limit of {MAX_LABEL} characters")
        label = unicodedata.normalize("NFC", " ".join(unguard(text).split()))
        code = self.codes.setdefault(label, len(self.codes))
        if code >= self.limit:
            raise ValueError(f"one {self.noun} more than a file's limit of {self.limit:,}")
        return code
