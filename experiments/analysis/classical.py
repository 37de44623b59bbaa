"""A classical test: blind until its planned end, judged once, then frozen.

Its sample is every visitor up to the end of the day (UTC) on which the planned number was
reached, and it is judged when the last of them has had the whole conversion window, or
when someone finishes it. After a finish, visitors no longer see their own variants anyway.
"""

from copy import deepcopy
from datetime import datetime, timedelta

import numpy as np

from experiments import stats
from experiments.analysis.evidence import Evidence
from experiments.analysis.memory import Memory
from experiments.analysis.report import Json
from experiments.analysis.report.results import blind, results, summarize
from experiments.analysis.segments import segments
from experiments.models import Experiment
from experiments.models.fields import DAY, to_datetime

# These can withhold a verdict, so later visitors must not change them either.
FROZEN_CHECKS = ("sample_ratio", "two_variants")


def classical_results(
    evidence: Evidence, planned: int, memory: Memory, checks: list[Json], may_judge: bool
) -> Json:
    if memory.final is None:
        table = evidence.table
        reached = table.days[table.visitors.sum(1).cumsum() >= planned]
        due = _due(evidence.experiment, int(reached[0])) if len(reached) else None
        plan = {"planned_visitors": planned, "judged_after": due and due.isoformat()}
        if not (may_judge and due and due <= evidence.now):
            return _waiting(evidence, planned) | {"classical": plan | {"judged_at": None}}
        memory.final = _judged(evidence, planned, int(reached[0]))
        memory.final["classical"] = plan | {"judged_at": evidence.now.isoformat()}
        memory.final["health"] = [check for check in checks if check["check"] in FROZEN_CHECKS]
    final = deepcopy(memory.final)
    final["health"] += [check for check in checks if check["check"] not in FROZEN_CHECKS]
    for row, name in zip(final["variants"], evidence.lineup.names, strict=True):
        row["name"] = name
    return final


def _due(experiment: Experiment, last_day: int) -> datetime:
    settled = to_datetime((last_day + 1) * DAY) + timedelta(days=experiment.window_days)
    return min(settled, experiment.finished_at or settled)


def _waiting(evidence: Evidence, planned: int) -> Json:
    lineup, tally = evidence.lineup, evidence.tally
    nothing = np.zeros(len(lineup.keys))
    part = results(lineup, tally, summarize(lineup, tally), stats.verdict(nothing, nothing))
    blind(part["variants"])
    part["verdict"].update(leader=None, visitors_needed=max(planned - part["visitors"], 0))
    return part


def _judged(evidence: Evidence, planned: int, last_day: int) -> Json:
    lineup, tally = evidence.lineup, evidence.tally.during(evidence.table.days <= last_day)
    verdict = stats.classical_verdict(
        tally.visitors,
        tally.conversions,
        **tally.options,
        planned_visitors=planned,
        margin=lineup.margin,
    )
    assert verdict is not None
    part = results(lineup, tally, summarize(lineup, tally), verdict)
    for row in part["variants"]:
        row["lift_interval"] = row["lift_bounds"]
    return part | {"segments": segments(evidence, last_day)}
