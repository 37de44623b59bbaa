"""An experiment's whole report."""

from datetime import datetime, timedelta

from experiments.analysis.arrivals import arrival_checks
from experiments.analysis.classical import classical_results
from experiments.analysis.evidence import Evidence
from experiments.analysis.goals import harms, other_goals
from experiments.analysis.memory import Memory
from experiments.analysis.progress import progress
from experiments.analysis.report import Json, conclude, health
from experiments.analysis.report.history import rate_history, thinned
from experiments.analysis.report.results import blind, judge, results, summarize, undecide
from experiments.analysis.segments import segments
from experiments.analysis.steering import Bandit
from experiments.models import Conflict, Experiment, ExperimentGoal
from experiments.models.fields import DAY, to_datetime, to_micros

MAX_WEIGHT_POINTS = 60
RECENT_CHANGES = 10
RECENT_DAYS = 7


def compose(
    evidence: Evidence,
    memory: Memory,
    bandit: Bandit | None,
    *,
    caught_up: bool = True,
    kept_segments: list[Json] | None = None,
) -> Json:
    """`memory` is brought up to date too. Counts that are not `caught_up` decide nothing final."""
    experiment, lineup, tally = evidence.experiment, evidence.lineup, evidence.tally
    goals = other_goals(evidence)
    report: Json = {
        "experiment": _experiment(evidence),
        "computed_at": evidence.now.isoformat(),
        "goals": goals,
        "harmed": harms(goals),
        "health": _checks(evidence, memory),
        "rate_history": rate_history(tally, _period_ends(evidence), bool(lineup.weights_changed)),
        "weight_history": _weight_history(evidence),
    }
    if experiment.planned_visitors is not None:
        planned, checks = experiment.planned_visitors, report["health"]
        report |= classical_results(evidence, planned, memory, checks, caught_up)
        for part in goals:
            if memory.final is None and part["role"] != ExperimentGoal.Role.GUARDRAIL:
                blind(part["variants"])
    else:
        summary = summarize(lineup, tally)
        report |= results(lineup, tally, summary, judge(lineup, tally))
        report["segments"] = kept_segments or segments(evidence)
        memory.segments_at = memory.segments_at if kept_segments else evidence.now
        if experiment.context_by:
            # Contexts count only where variants share them, so the whole can name no winner.
            undecide(report["variants"])
            report["verdict"].update(state="collecting", winner=None, visitors_needed=None)
            report["verdict"].update(beats_all=False, settled=False)
        if bandit:
            report["bandit"] = progress(bandit, summary, report)
    awaited = memory.final is None and report.get("classical", {}).get("judged_after")
    if experiment.status == Experiment.Status.FINISHED and not awaited:
        state = report["verdict"]["state"].replace("collecting", "inconclusive")
        report["verdict"].update(state=state, visitors_needed=None)
    return conclude(report, _daily_visitors(evidence))


def _experiment(evidence: Evidence) -> Json:
    experiment = evidence.experiment
    rollout = (v.key for v in evidence.variants if v.pk == experiment.rollout_id)
    return {
        "key": experiment.key,
        "name": experiment.name,
        "mode": str(experiment.mode),
        "status": str(experiment.status),
        "is_holdout": experiment.is_holdout,
        "rollout": next(rollout, None),
        "window_days": experiment.window_days,
    }


def _checks(evidence: Evidence, memory: Memory) -> list[Json]:
    visitors = evidence.table.visitors
    weights = evidence.period_weights if len(visitors) else evidence.current[""]
    conflicts = Conflict.objects.filter(experiment=evidence.experiment).count()
    return [
        health.sample_ratio(evidence.lineup.names, visitors, weights),
        health.two_variants(conflicts, round(visitors.sum())),
        *arrival_checks(evidence, memory),
        health.passed("stale_weights", "The report and the weights are up to date."),
    ]


def _weight_history(evidence: Evidence) -> list[Json]:
    shared = [allocation for allocation in evidence.allocations.values() if not allocation.context]
    recent = range(len(shared))[-RECENT_CHANGES:]
    kept = sorted({*thinned(len(shared), MAX_WEIGHT_POINTS), *recent})
    return [
        {
            "time": allocation.created_at.isoformat(),
            "weights": evidence.weights_of(allocation).tolist(),
            "reason": allocation.reason,
        }
        for allocation in (shared[index] for index in kept)
    ]


def _period_ends(evidence: Evidence) -> list[str]:
    """A period ends with its day or when the next allocation comes, whichever is first."""
    starts = [allocation.created_at for allocation in evidence.allocations.values()]
    last = evidence.experiment.finished_at or evidence.now
    replaced = dict(zip(evidence.allocations, [*starts[1:], last], strict=False))
    table = evidence.table
    return [
        min(max(replaced[allocation], _midnight(day)), _midnight(day + 1)).isoformat()
        for day, allocation in zip(table.days.tolist(), table.allocations.tolist(), strict=True)
    ]


def _daily_visitors(evidence: Evidence) -> float | None:
    """The last week's pace; None until there has been an hour to measure it."""
    table, started = evidence.table, evidence.experiment.started_at
    if not len(table.days) or not started:
        return None
    if table.days[0] < to_micros(started) // DAY:
        started = _midnight(int(table.days[0]))
    first_day = evidence.today - RECENT_DAYS
    elapsed = evidence.now - max(started, _midnight(first_day))
    if elapsed < timedelta(hours=1):
        return None
    return float(table.visitors[table.days >= first_day].sum() / (elapsed / timedelta(days=1)))


def _midnight(day: int) -> datetime:
    return to_datetime(day * DAY)
