"""Keeping reports and weights up to date. Any number of workers may run this at once."""

import logging
import time
from datetime import datetime, timedelta

import msgspec
from django.db import OperationalError, transaction
from django.utils import timezone

from experiments import lifecycle
from experiments.analysis import counting, notices, ranking
from experiments.analysis.compose import compose
from experiments.analysis.evidence import Evidence
from experiments.analysis.memory import Memory, recall
from experiments.analysis.report import Json, health
from experiments.analysis.segments import KEPT_FOR, recent_segments
from experiments.analysis.steering import Bandit, Move
from experiments.lifecycle.transaction import changing
from experiments.models import Experiment, Notice, Report, tasks_are_running

logger = logging.getLogger(__name__)

CPU_SHARE = 0.05
MAX_REST = timedelta(seconds=5)  # A conversion is in the report within ten.
RETRY = timedelta(seconds=30)
STALE_AFTER = timedelta(minutes=1)
STALE = "The report is not being updated, and the last weights stay in force."
FAILING = f"{STALE} The cause is an error while computing it: ask your operator to read the log."
STOPPED = (
    f"{STALE} The likely cause is that the background tasks have stopped: ask your operator to "
    "restart the server, or its worker and beat."
)


def current_report(experiment: Experiment) -> Json:
    """The report to show. It follows an edit at once, and writes nothing."""
    stored = _stored(experiment.pk)
    report: Json = stored.data
    running = tasks_are_running()
    edited = stored.memory.get("config_version") != stored.experiment.project.config_version
    if stored.experiment.mode == Experiment.Mode.RANKING:
        report = ranking.current_report(stored.experiment)
    elif not report or (stored.is_outdated and not stored.failing and (edited or not running)):
        evidence, memory = Evidence(stored.experiment), recall(stored.memory)
        report = compose(evidence, memory, _bandit(evidence, memory), caught_up=False)
    if stored.failing or (not running and _is_overdue(stored)):
        stale = health.failed("stale_weights", FAILING if stored.failing else STOPPED)
        report["health"] = [stale if c["check"] == stale["check"] else c for c in report["health"]]
    return report


def refresh(experiment: Experiment) -> Json:
    """The report, once counts, report and weights include all that was acknowledged."""
    counting.catch_up(experiment.project_id)
    if experiment.mode == Experiment.Mode.RANKING:
        ranking.recompute(experiment)
    else:
        while not _recompute(experiment.pk, patient=False):
            pass
        experiment.refresh_from_db()
    return current_report(experiment)


def refresh_outdated() -> None:
    due = Report.objects.due().exclude(experiment__mode=Experiment.Mode.RANKING)
    waiting = list(due.order_by("computed_at").values_list("pk", flat=True))
    for pk in waiting:
        try:
            if due.filter(pk=pk).exists():
                _recompute(pk, patient=True, peers=len(waiting))
        except OperationalError:
            logger.exception("The database was not available. Experiment %s is still due.", pk)
        except Exception:
            logger.exception("The report of experiment %s could not be computed.", pk)
            _note_failure(pk)
    ranking.refresh_rankings()


def _recompute(pk: int, *, patient: bool, peers: int = 1) -> bool:
    """False if another worker got there first."""
    began = time.thread_time()
    experiment = Experiment.objects.get(pk=pk)
    if experiment.is_classical:  # Its one verdict must not miss what is still in the backlog.
        counting.catch_up(experiment.project_id)
    counting.update_caps(experiment)
    stored, evidence, memory, bandit = _load(pk)
    move = bandit.next_move() if bandit else None
    if move and not (patient and move.not_before > evidence.now):
        if not lifecycle.publish(evidence.experiment, move.weights, move.reason, after=move.after):
            return False
        move = None
        stored, evidence, memory, bandit = _load(pk)
    kept = recent_segments(evidence, memory, stored.data) if patient else None
    report = compose(evidence, memory, bandit, kept_segments=kept)
    rest = min(timedelta(seconds=(time.thread_time() - began) * peers / CPU_SHARE), MAX_REST)
    if not _store(stored, report, memory, move, rest if patient else timedelta(0)):
        return False
    _graduate(evidence.experiment, report)
    return True


def _stored(pk: int) -> Report:
    return Report.objects.select_related("experiment__project").get(pk=pk)


def _load(pk: int) -> tuple[Report, Evidence, Memory, Bandit | None]:
    stored = _stored(pk)  # First, so that what is counted meanwhile leaves it outdated.
    evidence, memory = Evidence(stored.experiment), recall(stored.memory)
    return stored, evidence, memory, _bandit(evidence, memory)


def _bandit(evidence: Evidence, memory: Memory) -> Bandit | None:
    return Bandit(evidence, memory) if evidence.experiment.is_bandit else None


def _store(
    stored: Report, report: Json, memory: Memory, waiting: Move | None, rest: timedelta
) -> bool:
    now = timezone.now()
    news = notices.new_notices(stored.experiment, report, memory, now)
    memory.config_version = stored.experiment.project.config_version
    with transaction.atomic():
        won = Report.objects.filter(pk=stored.pk, computed_at=stored.computed_at).update(
            data=report,
            harmed=report["harmed"],
            memory=msgspec.to_builtins(memory),
            computed_revision=stored.revision,
            computed_at=now,
            failing=False,
            rests_until=now + rest,
            wakes_at=_next_change(report, memory, waiting),
        )
        Notice.objects.bulk_create(news if won else [])
    return bool(won)


def _next_change(report: Json, memory: Memory, waiting: Move | None) -> datetime | None:
    """When to look again even if nothing is counted."""
    now = datetime.fromisoformat(report["computed_at"])
    failing = {check["check"] for check in report["health"] if not check["ok"]}
    times = [waiting.not_before] if waiting else []
    if memory.segments_at and memory.segments_at < now:
        times.append(memory.segments_at + KEPT_FOR)
    if (plan := report["classical"]) and plan["judged_after"] and not plan["judged_at"]:
        times.append(datetime.fromisoformat(plan["judged_after"]))
    if "late_conversions" in failing:
        times.append(now + timedelta(days=1))
    if report["experiment"]["status"] == Experiment.Status.RUNNING:
        if report["bandit"] and (days := report["bandit"]["graduation"]["days_left"]):
            times.append(now + timedelta(days=min(days, 1)))
        if "goal_firing" in failing and "goal_firing" not in memory.alarms:
            times.append(now + notices.FIRST_CONVERSION)
    return min(times, default=None)


def _graduate(experiment: Experiment, report: Json) -> None:
    if not experiment.auto_graduate or not (key := notices.graduate_of(report)):
        return
    with changing(experiment):
        if experiment.auto_graduate and experiment.status == Experiment.Status.RUNNING:
            notice = notices.graduated(report, key, automatic=True)
            notice.experiment = experiment
            notice.save()
            lifecycle.finish(experiment, by=lifecycle.SYSTEM, rollout=key)


def _note_failure(pk: int) -> None:
    report = Report.objects.filter(pk=pk)
    with transaction.atomic():
        if report.filter(failing=False).update(failing=True):
            notice = notices.alert("stale_weights", FAILING)
            notice.experiment_id = pk
            notice.save()
        report.update(rests_until=timezone.now() + RETRY, wakes_at=timezone.now())


def _is_overdue(stored: Report) -> bool:
    experiment = stored.experiment
    if experiment.status != Experiment.Status.RUNNING or not experiment.started_at:
        return False
    last = max(stored.computed_at or experiment.started_at, experiment.started_at)
    return timezone.now() - last > STALE_AFTER
