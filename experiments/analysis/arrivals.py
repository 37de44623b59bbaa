"""Whether conversions are arriving, and how late.

Counts keep only the day of exposure. A conversion was late if a past day's converters rose
between two reports while its visitors did not.
"""

import numpy as np

from experiments.analysis.evidence import Evidence
from experiments.analysis.memory import Arrivals, Memory
from experiments.analysis.report import Json
from experiments.analysis.report.health import failed, passed
from experiments.analysis.report.wording import counted, listed, quoted, roughly, share
from experiments.models import ExperimentGoal
from experiments.models.fields import DAY, to_datetime
from experiments.stats.sample import divide

NEVER_FIRED_VISITORS = 1_000
MISSED_CONVERSIONS = 15
TO_COME_SHARE = 0.25
MIN_LATE = 10


class Flow:
    """One goal's visitors and converters by the age of the exposure in days, newest first."""

    def __init__(self, evidence: Evidence, use: ExperimentGoal, memory: Memory) -> None:
        self.name, self.today = str(use.goal), evidence.today
        ages = (evidence.today - evidence.table.days).clip(0)
        lags = evidence.experiment.window_days + 1
        tally = evidence.table.tally(use)
        self.visitors, self.converters = (
            np.bincount(ages, np.sum(table, axis=1), minlength=lags)
            for table in (tally.visitors, tally.conversions)
        )
        arrivals = memory.arrivals.setdefault(use.goal.key, Arrivals())
        self._learn(arrivals, lags)
        self.late = np.array([arrivals.late.get(age, 0) for age in range(len(self.visitors))])
        at_lag = divide(self.late, self.visitors[::-1].cumsum()[::-1])
        at_lag[0] = max(self.converters.sum() - self.late.sum(), 0) / max(self.visitors.sum(), 1)
        self.rate_by_age = at_lag.cumsum()

    @property
    def to_come(self) -> float:
        return float(self.visitors @ (self.rate_by_age[-1] - self.rate_by_age))

    @property
    def silent_days(self) -> int:
        return int(np.argmax(self.converters > 0))

    @property
    def missed(self) -> float:
        """The conversions that the silent days should have had by yesterday."""
        silent = self.silent_days
        if silent < 2 or not self.rate_by_age[-1]:
            return 0.0
        usual = self.converters.sum() / self.visitors[silent:].sum()
        arrived = self.rate_by_age[: silent - 1] / self.rate_by_age[-1]
        return float(usual * self.visitors[1:silent] @ arrived)

    def _learn(self, arrivals: Arrivals, lags: int) -> None:
        now = {
            self.today - age: (int(self.visitors[age]), int(self.converters[age]))
            for age in np.flatnonzero(self.visitors[:lags]).tolist()
        }
        for day in now.keys() & arrivals.open_days.keys() - {self.today}:
            new_visitors, new_converters = np.subtract(now[day], arrivals.open_days[day]).tolist()
            if not new_visitors and new_converters > 0:
                lag = self.today - day
                arrivals.late[lag] = arrivals.late.get(lag, 0) + new_converters
        arrivals.open_days = now


def arrival_checks(evidence: Evidence, memory: Memory) -> list[Json]:
    flows = {use: Flow(evidence, use, memory) for use in evidence.uses}
    primary = flows[evidence.primary]
    return [_firing(primary, list(flows.values())), _still_to_come(primary)]


def _firing(primary: Flow, flows: list[Flow]) -> Json:
    visitors = round(primary.visitors.sum())
    if visitors >= NEVER_FIRED_VISITORS and not primary.converters.any():
        return failed(
            "goal_firing",
            f"{quoted(primary.name)} has not fired for any of {visitors:,} visitors. Unless it is "
            "very rare or slow, the likely cause is a different goal key, or events sent under "
            "another visitor id. Convert once yourself, and look for it in the live events.",
            withholds=True,
        )
    for flow in flows:
        if flow.missed >= MISSED_CONVERSIONS:
            day = to_datetime((flow.today - flow.silent_days) * DAY)
            return failed(
                "goal_firing",
                f"{quoted(flow.name)} has stopped: no visitor since {day.day} {day:%B} has "
                f"converted, where about {roughly(flow.missed)} should have. The likely cause is "
                "a release that removed or renamed the tracking. Check what changed that day.",
            )
    if waiting := [flow.name for flow in flows if not flow.converters.any()]:
        return passed("goal_firing", f"Nothing has arrived yet for {listed(waiting)}.")
    return passed("goal_firing", "Conversions are arriving for every goal.")


def _still_to_come(flow: Flow) -> Json:
    if flow.late.sum() < MIN_LATE or flow.to_come < 1:
        return passed("late_conversions", "There is no sign that many are still to come.")
    part = flow.to_come / (flow.to_come + flow.converters.sum())
    coming = f"About {share(part)} of these visitors' conversions are still to come"
    if part <= TO_COME_SHARE:
        return passed("late_conversions", f"{coming}, which the comparison allows for.")
    wait = counted(int(np.flatnonzero(flow.late).max()), "day")
    return failed(
        "late_conversions",
        f"{coming}. The likely cause is that people take up to {wait} to convert, or that it is "
        "reported late. Rates are too low for now, and a variant that only hurries people can "
        f"look better than it is. Wait {wait} before deciding.",
    )
