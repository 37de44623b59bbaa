"""Putting a report together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.report import health
from experiments.analysis.report.history import rate_history
from experiments.analysis.report.results import judge, results, summarize, undecide
from experiments.analysis.report.sentence import dead_end, sentence
from experiments.analysis.report.tally import Json, Lineup, Tally
from experiments.stats.sample import divide, read_counts


def build_report(
    keys: Sequence[str],
    tally: Tally,
    *,
    weights: ArrayLike | None = 1.0,
    days: Sequence[str] | None = None,
    conflicts: int | None = None,
) -> Json:
    """The report of one goal. Impossible counts raise a ValueError that names them.

    `weights` is the planned split, for all periods or for each: even by default, and None if it
    is unknown. `days` labels the periods, oldest first. `conflicts` is the number of visitors
    seen in two variants, if known.
    """
    planned = None
    if weights is not None:
        planned = read_counts("weights", weights if np.ndim(weights) else [1] * len(keys))
    checks = [health.sample_ratio(keys, tally.visitors, planned)]
    shares = None if planned is None else divide(planned[-1], planned[-1].sum()).tolist()
    lineup = Lineup(keys, keys, shares)
    summary = summarize(lineup, tally)
    report = results(lineup, tally, summary, judge(lineup, tally))
    if conflicts is not None:
        checks.append(health.two_variants(conflicts, report["visitors"]))
    report["health"] = checks
    if days:
        report["rate_history"] = rate_history(tally, days, summary.adjusted)
    return conclude(report, report["visitors"] / len(set(days)) if days else None)


def conclude(parts: Json, daily_visitors: float | None) -> Json:
    """Let the health checks have their say, then state the verdict."""
    absent: Json = {"experiment": None, "bandit": None, "classical": None, "harmed": {}}
    absent |= {"goals": [], "segments": [], "rate_history": [], "weight_history": []}
    report = parts | {name: empty for name, empty in absent.items() if name not in parts}
    verdict = report["verdict"]
    if any(check["withholds"] for check in report["health"]):
        verdict.update(state="withheld", winner=None, leader=None, visitors_needed=None)
        verdict.update(beats_all=False, settled=False)
        others = [goal for goal in report["goals"] if goal["role"] != "guardrail"]
        for part in (report, *others, *report["segments"]):
            undecide(part["variants"])
    if dead_end(report):
        verdict["visitors_needed"] = None
    needed = verdict["visitors_needed"]
    verdict["days_left"] = needed / daily_visitors if needed and daily_visitors else None
    verdict["summary"] = sentence(report)
    return report
