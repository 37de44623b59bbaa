"""What a new report has to tell, each thing once."""

from datetime import datetime, timedelta

from experiments.analysis.memory import Memory
from experiments.analysis.report import Json
from experiments.analysis.report.wording import quoted
from experiments.models import Experiment, Notice

# A check that hovers at its threshold is not news each time that it crosses.
QUIET = timedelta(days=1)
# A mailing counts thousands of visitors before the first of them can click.
FIRST_CONVERSION = timedelta(hours=1)
VERDICTS = ("winner", "worse", "negligible")


def new_notices(
    experiment: Experiment, report: Json, memory: Memory, now: datetime
) -> list[Notice]:
    finished = experiment.status == Experiment.Status.FINISHED
    alarms = {} if finished and not experiment.rollout_id else _alarms(report)
    if experiment.started_at and now - experiment.started_at < FIRST_CONVERSION:
        alarms.pop("goal_firing", None)
    fresh = {
        subject: notice
        for subject, notice in alarms.items()
        if subject not in memory.alarms and now - memory.told.get(subject, now - QUIET) >= QUIET
    }
    if not finished or experiment.is_classical:
        fresh |= {s: notice for s, notice in _news(report).items() if s not in memory.told}
    memory.alarms = list(alarms)
    memory.told |= dict.fromkeys(fresh, now)
    for notice in fresh.values():
        notice.experiment = experiment
    return list(fresh.values())


def graduate_of(report: Json) -> str | None:
    """The variant that a running bandit may roll out now."""
    if not report["bandit"] or report["experiment"]["status"] != Experiment.Status.RUNNING:
        return None
    graduation = report["bandit"]["graduation"]
    return graduation["candidate"] if graduation["ready"] and not graduation["held_by"] else None


def graduated(report: Json, key: str, *, automatic: bool) -> Notice:
    name = next(row["name"] for row in report["variants"] if row["key"] == key)
    step = "so it has been rolled out" if automatic else "so you can roll it out"
    return Notice(
        kind=Notice.Kind.GRADUATED,
        message=f"{quoted(name)} is best so far, with little left to gain, {step}.",
        data={"variant": key, "automatic": automatic},
    )


def alert(check: str, message: str, **data: str) -> Notice:
    return Notice(kind=Notice.Kind.HEALTH_ALERT, message=message, data={"check": check, **data})


def _alarms(report: Json) -> dict[str, Notice]:
    failing = [check for check in report["health"] if not check["ok"]]
    return {check["check"]: alert(check["check"], check["message"]) for check in failing} | {
        f"guardrail {key}": alert("guardrail", harm, variant=key)
        for key, harm in report["harmed"].items()
    }


def _news(report: Json) -> dict[str, Notice]:
    news, verdict = {}, report["verdict"]
    state, winner = verdict["state"], verdict["winner"]
    judged = report["classical"] and report["classical"]["judged_at"] and state != "withheld"
    if judged or state in VERDICTS:
        news[f"verdict {state} {winner}"] = Notice(
            kind=Notice.Kind.VERDICT,
            message=verdict["summary"],
            data={"state": state, "winner": winner, "beats_all": verdict["beats_all"]},
        )
    if (key := graduate_of(report)) and not report["bandit"]["graduation"]["automatic"]:
        news[f"graduated {key}"] = graduated(report, key, automatic=False)
    return news
