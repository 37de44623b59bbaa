"""Secondary goals, guardrails and their limits."""

from collections import Counter
from itertools import compress

import numpy as np

from experiments import stats
from experiments.analysis.evidence import Evidence
from experiments.analysis.report import Json
from experiments.analysis.report.results import judge, results, summarize
from experiments.analysis.report.wording import quoted, share
from experiments.models import ExperimentGoal
from experiments.stats.controls import BREACH_CERTAINTY
from experiments.stats.estimate import estimate
from experiments.stats.sample import Mask


def other_goals(evidence: Evidence) -> list[Json]:
    """Each goal is corrected for the number of goals in its role."""
    uses = [use for use in evidence.uses if use != evidence.primary]
    tests, lineup = Counter(use.role for use in uses), evidence.lineup
    goals = []
    for use in uses:
        tally = evidence.table.tally(use)
        part = results(
            lineup, tally, summarize(lineup, tally), judge(lineup, tally, tests[use.role])
        )
        goals.append(
            {
                "role": use.role,
                "limit": use.limit,
                "breaking_limit": list(compress(lineup.keys, breaking(evidence, use))),
                "goal": part["goal"],
                "variants": part["variants"],
            }
        )
    return goals


def breaking(evidence: Evidence, use: ExperimentGoal) -> Mask:
    """The variants that are clearly on the wrong side of the goal's limit."""
    if use.limit is None:
        return np.zeros(len(evidence.variants), dtype=bool)
    tally = evidence.table.tally(use)
    if tally.values is None:
        at_least = not tally.lower_is_better
        limit = min(use.limit, 1 - 1e-9)  # A value goal may since have become a conversion goal.
        return stats.breaches(tally.visitors, tally.conversions, limit, at_least=at_least)
    levels = np.array([1 - BREACH_CERTAINTY, BREACH_CERTAINTY])
    low, high = estimate(tally.sample, adjust=False).quantiles(levels).T
    measured = tally.sample.visitors.any(0) & (tally.sample.conversions.sum() >= 10)
    return np.asarray(measured & (low > use.limit if tally.lower_is_better else high < use.limit))


def harms(goals: list[Json]) -> dict[str, str]:
    """For each variant that harms a guardrail, what was shown."""
    found: dict[str, list[str]] = {}
    for part in (part for part in goals if part["role"] == ExperimentGoal.Role.GUARDRAIL):
        guardrail = f"the guardrail {quoted(part['goal']['name'])}"
        for row in part["variants"]:
            if row["standing"] == "worse":
                harm = f"is worse than the control on {guardrail}"
                harm += "" if row["lift"] is None else f", by about {share(abs(row['lift']))}"
            elif row["key"] in part["breaking_limit"]:
                harm = f"breaks the limit on {guardrail}"
            else:
                continue
            found.setdefault(row["key"], []).append(f"{quoted(row['name'])} {harm}.")
    return {key: " ".join(each) for key, each in found.items()}
