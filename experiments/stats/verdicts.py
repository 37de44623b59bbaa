"""What has been shown: by a test valid at every look, or by one read once at a planned end."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from experiments.stats.comparison import Comparison, Interval
from experiments.stats.cuped import apply_cuped
from experiments.stats.planner import growth_needed
from experiments.stats.sample import (
    Floats,
    History,
    Mask,
    Sample,
    Values,
    divide,
    read_active,
    require_fraction,
)
from experiments.stats.sequential import critical_z, log_evidence

NEGLIGIBLE_LIFT = 0.02
# One stray conversion among a few visitors has a huge z, which the classical test would believe.
MIN_CLASSICAL_INFORMATION = 5


class State(StrEnum):
    COLLECTING = "collecting"
    WINNER = "winner"
    WORSE = "worse"
    NEGLIGIBLE = "negligible"
    INCONCLUSIVE = "inconclusive"
    """Only a classical test ends so."""


@dataclass(frozen=True)
class Verdict:
    """Arrays have one entry per variant and compare it with the control."""

    state: State
    """WINNER if any active variant is better; else WORSE if any is worse; else NEGLIGIBLE if all
    are within the margin."""
    winner: int | None
    beats_all: bool
    """The winner was shown to beat every other active variant, not only the control."""
    p_value: Floats
    """Corrected for the number of comparisons; 1 for the control."""
    better: Mask
    worse: Mask
    negligible: Mask
    lift_bounds: tuple[Interval | None, ...]
    """The confidence sequence (or classical interval) for the lift; None while it is unbounded."""
    settled: bool
    """There is a winner, or every active variant is worse or negligible: the test can stop."""
    visitors_needed: int | None = None
    """Roughly how many more, in all, until it is settled; None if it is too early to say."""


def verdict(
    visitors: ArrayLike,
    conversions: ArrayLike,
    *,
    values: Values | None = None,
    history: History | None = None,
    lower_is_better: bool = False,
    active: ArrayLike | None = None,
    tests: int = 1,
    alpha: float = 0.05,
    margin: float = NEGLIGIBLE_LIFT,
) -> Verdict:
    """Compare each variant with the control, within periods. Look as often as you like.

    `tests` is how many such verdicts are read together, such as the number of segments or of
    guardrails; a guardrail is harmed where `worse` is true. A lift within `margin` is too small to
    matter. A variant that is not `active` is still tested, but does not set the state.
    """
    sample, _ = apply_cuped(Sample.read(visitors, conversions, values), history)
    rules = _Rules.read(sample, lower_is_better, active, tests, alpha, margin)
    pairs = Comparison.against(0, sample)
    critical = critical_z(pairs.information, rules.alpha_each)
    result = _judge(sample, pairs, rules, _anytime_p, critical)
    if result.settled:
        return replace(result, visitors_needed=0)
    undecided = rules.rivals & ~result.worse & ~result.negligible
    growth = growth_needed(
        rules.sign * pairs.z[undecided], pairs.information[undecided], rules.alpha_each, margin
    )
    needed = None if growth is None else int(np.ceil(growth * sample.visitors.sum()))
    return replace(result, visitors_needed=needed)


def classical_verdict(
    visitors: ArrayLike,
    conversions: ArrayLike,
    *,
    planned_visitors: int,
    values: Values | None = None,
    history: History | None = None,
    lower_is_better: bool = False,
    tests: int = 1,
    alpha: float = 0.05,
    margin: float = NEGLIGIBLE_LIFT,
) -> Verdict | None:
    """A two-sided z test with Bonferroni's correction; None before `planned_visitors` in all.

    It is valid only if read once: keep the first answer, and do not ask again with more data.
    """
    sample, _ = apply_cuped(Sample.read(visitors, conversions, values), history)
    rules = _Rules.read(sample, lower_is_better, None, tests, alpha, margin)
    if sample.visitors.sum() < planned_visitors:
        return None
    pairs = Comparison.against(0, sample)
    critical = np.where(_is_normal(pairs, sample), -special.ndtri(rules.alpha_each / 2), np.inf)
    result = _judge(sample, pairs, rules, _classical_p, critical)
    state = State.INCONCLUSIVE if result.state is State.COLLECTING else result.state
    return replace(result, state=state, settled=True, visitors_needed=0)


@dataclass(frozen=True)
class _Rules:
    sign: int
    rivals: Mask
    comparisons: int
    alpha: float
    margin: float

    @classmethod
    def read(
        cls,
        sample: Sample,
        lower_is_better: bool,
        active: ArrayLike | None,
        tests: int,
        alpha: float,
        margin: float,
    ) -> "_Rules":
        require_fraction("alpha", alpha)
        require_fraction("margin", margin)
        if tests < 1:
            raise ValueError("tests must be at least 1")
        rivals = read_active(active, sample.variants)
        rivals[0] = False
        return cls(-1 if lower_is_better else 1, rivals, tests * (len(rivals) - 1), alpha, margin)

    @property
    def alpha_each(self) -> float:
        return self.alpha / self.comparisons


def _anytime_p(pairs: Comparison, sample: Sample) -> Floats:
    return np.exp(-np.maximum(log_evidence(pairs.z, pairs.information), 0))


def _classical_p(pairs: Comparison, sample: Sample) -> Floats:
    return np.where(_is_normal(pairs, sample), 2 * special.ndtr(-np.abs(pairs.z)), 1)


def _is_normal(pairs: Comparison, sample: Sample) -> Mask:
    return pairs.information >= (MIN_CLASSICAL_INFORMATION if sample.binary else 0)


def _judge(
    sample: Sample,
    pairs: Comparison,
    rules: _Rules,
    test: Callable[[Comparison, Sample], Floats],
    critical: Floats,
) -> Verdict:
    p_value = np.minimum(rules.comparisons * test(pairs, sample), 1)
    shown, gain = p_value <= rules.alpha, rules.sign * pairs.score
    better, worse = shown & (gain > 0), shown & (gain < 0)
    bounds = pairs.lift_intervals(critical)
    negligible = np.array([b is not None and max(map(abs, b)) < rules.margin for b in bounds])
    winner, beats_all = None, False
    if (candidates := better & rules.rivals).any():
        winner = int(np.argmax(np.where(candidates, divide(gain, _size(pairs)), -1)))
        others = Comparison.against(winner, sample)
        beaten = (test(others, sample) <= rules.alpha_each) & (rules.sign * others.score < 0)
        beaten[winner] = True
        beats_all = bool(beaten[rules.rivals].all())
    settled = winner is not None or bool((worse | negligible)[rules.rivals].all())
    if winner is not None:
        state = State.WINNER
    elif (worse & rules.rivals).any():
        state = State.WORSE
    else:
        state = State.NEGLIGIBLE if settled and rules.rivals.any() else State.COLLECTING
    return Verdict(state, winner, beats_all, p_value, better, worse, negligible, bounds, settled)


def _size(pairs: Comparison) -> Floats:
    """What a score is divided by to rank variants by their lift."""
    return np.where(pairs.base != 0, np.abs(pairs.base), pairs.scale)
