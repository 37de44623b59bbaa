"""What a report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from experiments.stats import History, Values
from experiments.stats.sample import Mask, Sample
from experiments.stats.verdicts import NEGLIGIBLE_LIFT

Json = dict[str, Any]


@dataclass(frozen=True)
class Tally:
    """One goal's counts: one entry per variant, or one row per period. The control is first."""

    visitors: ArrayLike
    conversions: ArrayLike
    """For a value goal, the visitors who had a value."""
    values: Values | None = None
    """Sums of the values after the cap."""
    uncapped: ArrayLike | None = None
    cap: float | None = None
    history: History | None = None
    lower_is_better: bool = False
    key: str = "conversions"
    name: str = ""
    currency: str | None = None

    @property
    def sample(self) -> Sample:
        return Sample.read(self.visitors, self.conversions, self.values)

    @property
    def options(self) -> Json:
        """The keywords that `summarize`, `verdict` and `thompson_weights` share."""
        return {
            "values": self.values,
            "history": self.history,
            "lower_is_better": self.lower_is_better,
        }

    def during(self, periods: Mask) -> Self:
        def cut(table: ArrayLike) -> ArrayLike:
            return np.asarray(table)[periods]

        return replace(
            self,
            visitors=cut(self.visitors),
            conversions=cut(self.conversions),
            values=self.values and Values(*map(cut, vars(self.values).values())),
            uncapped=None if self.uncapped is None else cut(self.uncapped),
            history=self.history and History(*map(cut, vars(self.history).values())),
        )


@dataclass(frozen=True)
class Lineup:
    """The variants, and how they are compared."""

    keys: Sequence[str]
    names: Sequence[str]
    weights: Sequence[float] | None = None
    """The shares in force, if known."""
    active: Sequence[bool] | None = None
    weights_changed: bool | None = None
    """None leaves it to be inferred from the counts."""
    margin: float = NEGLIGIBLE_LIFT

    @property
    def contenders(self) -> Sequence[bool]:
        """Retired variants are left out, unless that leaves one to win unopposed."""
        return self.active if self.active and sum(self.active) > 1 else [True] * len(self.keys)
