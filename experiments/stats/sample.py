"""The counts that every statistic starts from, checked once."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Past these, floating point loses the answer or overflows.
MAX_VISITORS = 1e12
MAX_SUM = 1e100


@dataclass(frozen=True)
class Values:
    """Sums over visitors of y and y², shaped like `visitors`. A visitor's y may be negative."""

    total: ArrayLike
    squares: ArrayLike


@dataclass(frozen=True)
class History:
    """Sums over visitors of x, x² and x·y, where x is a visitor's total before exposure.

    y is what is being compared: the capped value, or 1 and 0 for a conversion goal.
    """

    total: ArrayLike
    squares: ArrayLike
    products: ArrayLike


@dataclass(frozen=True)
class Sample:
    """One row per period and one column per variant. A conversion is a value of 1."""

    visitors: Floats
    conversions: Floats
    total: Floats
    squares: Floats
    binary: bool

    @classmethod
    def read(
        cls, visitors: ArrayLike, conversions: ArrayLike, values: Values | None = None
    ) -> Self:
        seen = read_counts("visitors", visitors)
        _refuse(seen > MAX_VISITORS, f"visitors is too large: at most {MAX_VISITORS:,.0f}")
        converted = read_counts("conversions", conversions, like=seen)
        _refuse(converted > seen, "conversions exceed visitors")
        if values is None:
            return cls(seen, converted, converted, converted, binary=True)
        total = read_table("values.total", values.total, like=seen)
        squares = read_counts("values.squares", values.squares, like=seen)
        _refuse((seen == 0) & (np.abs(total) > 1e-6), "there are values but no visitors")
        # Running sums keep rounding errors, so only a clear shortfall is impossible.
        _refuse(total**2 > 1.01 * seen * (squares + 1), "values.squares is too small for the total")
        return cls(seen, converted, total, squares, binary=False)

    @property
    def variants(self) -> int:
        return int(self.visitors.shape[1])

    @property
    def seen(self) -> Mask:
        """Which variants have had visitors."""
        return np.asarray(self.visitors.any(0))

    def select(self, variants: Mask) -> Self:
        return self._with([table[:, variants] for table in self.tables()])

    def discount(self, factors: Floats) -> Self:
        return self._with([table * factors[:, None] for table in self.tables()])

    def prepend(self, period: tuple[Floats, Floats, Floats, Floats]) -> Self:
        return self._with([np.vstack(pair) for pair in zip(period, self.tables(), strict=True)])

    def tables(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.visitors, self.conversions, self.total, self.squares

    def _with(self, tables: list[Floats]) -> Self:
        visitors, conversions, total, squares = tables
        return type(self)(visitors, conversions, total, squares, self.binary)


def read_table(name: str, numbers: ArrayLike, like: Floats | None = None) -> Floats:
    try:
        table = np.atleast_2d(np.asarray(numbers, dtype=float))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be numbers, in rows of equal length") from None
    if table.ndim != 2 or table.shape[1] < 2:
        raise ValueError(f"{name} needs 2 or more variants: one entry each, or one row per period")
    if not len(table):
        table = np.zeros((1, table.shape[1]))
    if like is not None and table.shape != like.shape:
        raise ValueError(f"{name} has shape {table.shape}, but visitors has {like.shape}")
    _refuse(~np.isfinite(table), f"{name} must be finite")
    _refuse(np.abs(table) > MAX_SUM, f"{name} is too large")
    return table


def read_counts(name: str, numbers: ArrayLike, like: Floats | None = None) -> Floats:
    table = read_table(name, numbers, like)
    _refuse(table < 0, f"{name} must not be negative")
    return table


def per_variant(name: str, numbers: ArrayLike, variants: int) -> Floats:
    """One finite number for each variant; a single number stands for all."""
    array = np.asarray(numbers, dtype=float)
    if array.shape not in ((), (variants,)) or not np.isfinite(array).all():
        raise ValueError(f"{name} needs one finite number for each of the {variants} variants")
    return np.full(variants, array)


def read_active(active: ArrayLike | None, variants: int) -> Mask:
    mask: Mask = per_variant("active", True if active is None else active, variants) != 0
    if not mask.any():
        raise ValueError("active must include at least one variant")
    return mask


def require_fraction(name: str, number: float) -> None:
    if not 0 < number < 1:
        raise ValueError(f"{name} must be between 0 and 1")


def divide(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def _refuse(cells: Mask, problem: str) -> None:
    if cells.any():
        period, variant = np.argwhere(cells)[0] + 1
        where = f"variant {variant}" + (f" of period {period}" if len(cells) > 1 else "")
        raise ValueError(f"{problem} ({where})")
