"""A bandit's next weights, and whether and when they are worth publishing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import compress

import numpy as np

from experiments import stats
from experiments.analysis.evidence import Evidence
from experiments.analysis.goals import breaking
from experiments.analysis.memory import Memory, Milestone
from experiments.analysis.report.wording import counted, listed, quoted, share
from experiments.models import Experiment
from experiments.stats.contextual import Context, Split, contextual_weights
from experiments.stats.controls import raise_to_floors
from experiments.stats.sample import Floats, Mask

MATERIAL_TRAFFIC = 0.005  # The share of visitors that would get another variant.
# Each allocation starts a period. In the background, weights wait until the data has grown by a
# tenth or the experiment has aged by a fiftieth, so periods grow with the logarithm of both.
# Each context has periods of its own, so many contexts wait longer.
GROWTH = 1.1
AGEING = 50
MIN_WAIT, MAX_WAIT = timedelta(seconds=5), timedelta(hours=12)


@dataclass(frozen=True)
class Move:
    weights: dict[str, list[float]]
    reason: str
    after: int
    not_before: datetime
    """For the background task. A refresh that someone asked for does not wait."""


class Bandit:
    def __init__(self, evidence: Evidence, memory: Memory) -> None:
        self.evidence, self.memory = evidence, memory
        self.active: Mask = np.array(evidence.lineup.active)
        self.controls = _controls(evidence, self.active)
        self.floors = self.controls.floors(self.active)
        breaches = [breaking(evidence, use) for use in evidence.uses]
        self.blocked: Mask = np.any(breaches, axis=0) & self.active
        self._remember()

    def next_move(self) -> Move | None:
        evidence = self.evidence
        if evidence.experiment.status != Experiment.Status.RUNNING:
            return None
        newest = evidence.allocations[max(evidence.allocations)]
        urgent = any((weights < self.floors - 1e-12).any() for weights in evidence.current.values())
        # A ramp's step must meet visitors before the next is taken.
        if self.controls.ramp and not urgent and not self._served_since(newest.created_at):
            return None
        moved = {
            context: self._exact(weights)
            for context, weights in self._targets.items()
            if self._differs(evidence.weights_for(context), weights)
        }
        if not moved:
            return None
        if "" in moved:  # Contexts that followed the default, and should stay, need their own now.
            followers = self._targets.keys() - evidence.current.keys()
            moved = {c: self._exact(self._targets[c]) for c in sorted(followers)} | moved
        wait = timedelta(0) if urgent else self._wait()
        return Move(moved, self._reason(moved, urgent), newest.id, newest.created_at + wait)

    @cached_property
    def splits(self) -> dict[str, Split]:
        evidence = self.evidence
        contexts = {
            context: Context(
                table.tally(evidence.primary).sample,
                evidence.ages(table),
                evidence.weights_for(context),
            )
            for context, table in evidence.contexts.items()
        }
        return contextual_weights(
            contexts,
            lower_is_better=evidence.tally.lower_is_better,
            controls=self.controls,
            active=self.active,
            blocked=self.blocked,
        )

    @cached_property
    def _targets(self) -> dict[str, Floats]:
        evidence, tally = self.evidence, self.evidence.tally
        if not self.memory.warmed_up and not self.blocked.any():
            return {c: raise_to_floors(now, self.floors) for c, now in evidence.current.items()}
        if evidence.experiment.context_by:
            return {context: split.weights for context, split in self.splits.items()}
        weights = stats.thompson_weights(
            tally.visitors,
            tally.conversions,
            **tally.options,
            controls=self.controls,
            active=self.active,
            blocked=self.blocked,
            previous=evidence.current[""],
            ages=evidence.ages(evidence.table),
        )
        return {"": weights}

    def _remember(self) -> None:
        memory, sample = self.memory, self.evidence.tally.sample
        seen = sample.visitors.sum(0) + [v.prior_visitors or 0 for v in self.evidence.variants]
        memory.warmed_up |= bool((seen[self.active] >= self.controls.warm_up).all())
        if memory.milestone.allocation != (newest := max(self.evidence.allocations, default=0)):
            totals = float(sample.visitors.sum()), float(sample.conversions.sum())
            memory.milestone = Milestone(newest, *totals)

    def _exact(self, weights: Floats) -> list[float]:
        """Publishing divides by the sum, which must not round a weight to just under its floor."""
        shares: list[float] = np.maximum(weights, self.floors).tolist()
        for _ in range(3):
            shares[int(np.argmax(weights - self.floors))] += 1 - sum(shares)
        return shares

    def _served_since(self, moment: datetime) -> bool:
        evidence = self.evidence
        newer = [id_ for id_, each in evidence.allocations.items() if each.created_at >= moment]
        served = evidence.table.visitors[np.isin(evidence.table.allocations, newer)].any()
        return bool(served or evidence.table.visitors.sum() > self.memory.milestone.visitors)

    def _differs(self, old: Floats, new: Floats) -> bool:
        return bool(
            np.abs(new - old).sum() / 2 >= MATERIAL_TRAFFIC or (old < self.floors - 1e-12).any()
        )

    def _wait(self) -> timedelta:
        evidence, then = self.evidence, self.memory.milestone
        visitors, conversions, *_ = (table.sum() for table in evidence.tally.sample.tables())
        if visitors > then.visitors * GROWTH or conversions > then.conversions * GROWTH:
            return MIN_WAIT
        age = evidence.now - (evidence.experiment.started_at or evidence.now)
        return min(max(age / AGEING * len(evidence.current), MIN_WAIT), MAX_WAIT)

    def _reason(self, moved: dict[str, list[float]], below_floor: bool) -> str:
        evidence, names = self.evidence, self.evidence.lineup.names
        context = max(moved, key=lambda c: np.abs(moved[c] - evidence.weights_for(c)).sum())
        old, new = evidence.weights_for(context), np.array(moved[context])
        k = int(np.argmax(new - old))
        change = f"{quoted(names[k])} went from {share(old[k])} to {share(new[k])} of traffic"
        if evidence.experiment.context_by:
            values = [value or "not known" for value in context.split("|")]
            change += f" for {quoted(', '.join(values)) if context else 'other visitors'}"
        if losers := list(compress(names, self.blocked & (new < old - 1e-9))):
            return f"{listed(losers)} broke a limit, so {change}."
        if below_floor:
            return f"A variant was under its floor, so {change}."
        visitors, conversions, *_ = (round(t.sum()) for t in evidence.tally.sample.tables())
        seen = f"{counted(visitors, 'visitor')} and {counted(conversions, 'conversion')}"
        return f"{change}, to follow its chance of being best after {seen}."


def _controls(evidence: Evidence, active: Mask) -> stats.Controls:
    experiment, variants = evidence.experiment, evidence.variants
    own = np.array([np.nan if v.floor is None else v.floor for v in variants]) * active
    usual = stats.Controls().floors(active) if experiment.floor is None else experiment.floor
    shared = np.where(np.isnan(own), usual, 0) * active
    own = np.nan_to_num(own)
    # The default floor gives way to floors that someone chose.
    room = max(1 - own.sum(), 0)
    floors = own + (shared * room / shared.sum() if shared.sum() > room else shared)
    prior = None
    if any(variant.prior_visitors for variant in variants):
        rates = np.array([variant.prior_rate or 0 for variant in variants])
        rates = rates.clip(0, 1) if evidence.tally.values is None else rates
        prior = stats.Prior(rates, [variant.prior_visitors or 0 for variant in variants])
    return stats.Controls(
        floor=floors,
        warm_up=stats.Controls.warm_up if experiment.warm_up is None else experiment.warm_up,
        ramp=experiment.ramp_cap,
        half_life=experiment.half_life_days,
        prior=prior,
    )
