"""The one sentence that opens a report: what is known, the next step, and the time left."""

from datetime import datetime

from experiments.analysis.report.tally import Json
from experiments.analysis.report.wording import duration, listed, quoted, roughly, share
from experiments.stats.planner import PATIENCE_DAYS

FINISHED = "and the experiment has finished"
KEEP_CONTROL = "so finish the experiment and keep the control"
WITHHELD = {
    "sample_ratio": "the variants did not get their planned shares of visitors, so find the cause "
    "and run the experiment again",
    "two_variants": "too many visitors saw more than one variant, so fix how they are identified "
    "and run the experiment again",
    "goal_firing": "the goal has never fired, so check that it is being reported",
}


def sentence(report: Json) -> str:
    experiment = report["experiment"] or {}
    if experiment.get("status") == "draft":
        return "No data yet: start the experiment, and its results will appear here."
    if report["verdict"]["state"] == "withheld":
        check = next(check["check"] for check in report["health"] if check["withholds"])
        return f"No verdict can be trusted yet: {WITHHELD[check]}."
    known, step = dead_end(report) or _reading(report)
    if experiment.get("status") == "finished" and not _awaiting_judgement(report):
        rollout = experiment["rollout"]
        step = f"and everyone now sees {_name(report, rollout)}" if rollout else FINISHED
    elif experiment.get("status") == "paused" and report["verdict"]["state"] == "collecting":
        step = "and the experiment is paused, so resume it to learn more"
    elif experiment.get("is_holdout"):
        step = "so keep the holdout for as long as you want to measure your experiments together"
    elif warning := _guardrail_step(report):
        step = warning
    return f"{known}, {step}."


def objection(report: Json, key: str | None) -> str | None:
    """What speaks against rolling a variant out, however well it does on the primary goal."""
    if key in report["harmed"]:
        return "it harms a guardrail"
    if any(key in goal["breaking_limit"] for goal in report["goals"]):
        return "it breaks a limit"
    return None


def held_by(report: Json, key: str | None) -> str | None:
    """Why a rollout is not advised yet: an objection to the variant, or a doubt about the data."""
    healthy = all(check["ok"] for check in report["health"])
    return objection(report, key) or (None if healthy else "a health check is failing")


def dead_end(report: Json) -> tuple[str, str] | None:
    """Weights of 0 can leave an experiment that no number of visitors will settle."""
    live = [row["name"] for row in report["variants"] if not row["retired"]]
    if report["verdict"]["state"] != "collecting" or report["classical"] or not report["visitors"]:
        return None
    if len(live) == 1:
        step = "so give another variant a share or finish the experiment"
        return f"Only {quoted(live[0])} gets new visitors, which compares nothing", step
    if report["variants"][0]["retired"] and not report["bandit"]:
        return "No variant can beat a control that gets no visitors", "so give it a share"
    return None


def _reading(report: Json) -> tuple[str, str]:
    """What is known, and what to do about it."""
    state, bandit = report["verdict"]["state"], report["bandit"]
    if not report["visitors"]:
        return "No data yet", "so check that visitors are reaching the experiment"
    if report["classical"] and not report["classical"]["judged_at"]:
        return _classical(report)
    if bandit and bandit["contexts"] is not None:
        return _contextual(report)
    if state == "winner":
        return _winner(report)
    if bandit and (state != "negligible" or bandit["graduation"]["ready"]):
        known, step = _bandit(report)
        if state == "worse":
            known = f"{_worse(report)[0]}; {known[0].lower()}{known[1:]}"
        return known, step
    if state == "worse":
        return _worse(report)
    if state == "negligible":
        margin = share(report["verdict"]["min_effect"])
        known = f"Any difference from the control is under {margin}, too small to matter"
        return known, "so finish the experiment and keep the variant that you prefer"
    if state == "inconclusive":
        return "No difference from the control was shown", KEEP_CONTROL
    return _collecting(report)


def _winner(report: Json) -> tuple[str, str]:
    verdict = report["verdict"]
    row = _row(report, verdict["winner"])
    live = sum(not each["retired"] for each in report["variants"])
    alone = live > 2 and verdict["beats_all"]
    rivals = f"every other variant{' still shown' if live < len(report['variants']) else ''}"
    known = f"{quoted(row['name'])} beats {rivals if alone else 'the control'}"
    if row["lift"] is not None:
        direction = "higher" if row["lift"] > 0 else "lower"
        known += f", with {report['goal']['name']} about {share(abs(row['lift']))} {direction}"
        known += " than the control" if alone else ""
    if not verdict["beats_all"]:
        known += ", though it is not shown to beat the other variants"
    if against := objection(report, row["key"]):
        return f"{known}, but {against}", "so weigh that harm before any rollout"
    if doubt := held_by(report, row["key"]):
        return known, _look_first(doubt)
    if report["bandit"]:
        return known, "so roll it out or let the bandit go on sending it traffic"
    if verdict["beats_all"] or report["classical"]:
        return known, "so roll it out"
    return known, "so roll it out now or keep running to tell them apart"


def _worse(report: Json) -> tuple[str, str]:
    rows = [row for row in report["variants"] if row["standing"] == "worse"]
    names = [row["name"] for row in [row for row in rows if not row["retired"]] or rows]
    verb, them = ("is", "it") if len(names) == 1 else ("are", "them")
    known = f"{listed(names)} {verb} worse than the control on {report['goal']['name']}"
    if report["verdict"]["settled"]:
        return known, KEEP_CONTROL
    return known, f"so retire {them} and keep the rest running{_time_left(report)}"


def _collecting(report: Json) -> tuple[str, str]:
    verdict = report["verdict"]
    known = "It is too early to tell the variants apart"
    if verdict["leader"]:
        known = f"{_name(report, verdict['leader'])} is ahead but that could still be chance"
    if (verdict["days_left"] or 0) > PATIENCE_DAYS:
        wait = duration(verdict["days_left"])
        return known, f"and proof would take {wait}, so consider a bolder change or a bandit"
    return known, f"so keep the experiment running{_time_left(report)}"


def _bandit(report: Json) -> tuple[str, str]:
    bandit, leader = report["bandit"], report["verdict"]["leader"]
    graduation = bandit["graduation"]
    if graduation["ready"]:
        known = f"{_name(report, graduation['candidate'])} is best so far, with little left to gain"
        if graduation["held_by"]:
            return known, _look_first(graduation["held_by"])
        return known, "so roll it out"
    if bandit["warming_up"] and report["experiment"]["status"] != "finished":
        needed = f"{bandit['warm_up']:,} visitors"
        return "The bandit is warming up", f"so leave it running until each variant has {needed}"
    if not leader:
        return "No variant stands out yet", "so leave the bandit running"
    known = f"{_name(report, leader)} is best so far"
    if report["experiment"]["status"] == "running":
        known += f" and gets {share(_row(report, leader)['weight'])} of new visitors"
    if graduation["days_left"]:
        return known, f"so give it {duration(graduation['days_left'])} to hold its lead"
    return known, "so leave the bandit running"


def _contextual(report: Json) -> tuple[str, str]:
    if report["bandit"]["warming_up"]:
        return _bandit(report)
    favourites = {row["favourite"] for row in report["bandit"]["contexts"]} - {None}
    step = "so leave the bandit running"
    if len(favourites) > 1:
        return "Different variants are best so far for different visitors", step
    if favourites:
        return f"{_name(report, favourites.pop())} is best so far wherever one stands out", step
    return "No variant stands out yet in any context", step


def _classical(report: Json) -> tuple[str, str]:
    classical = report["classical"]
    planned = f"{classical['planned_visitors']:,} planned visitors"
    if classical["judged_after"]:
        day = datetime.fromisoformat(classical["judged_after"])
        known = f"This classical test has its {planned} and is waiting for their conversions"
        return known, f"so come back on {day.day} {day:%B %Y} for its one verdict, or finish it"
    if report["experiment"]["status"] == "finished":
        return f"There is no verdict, as this classical test fell short of its {planned}", FINISHED
    known = f"This classical test has {report['visitors']:,} of its {planned}"
    return known, f"so keep it running{_time_left(report)}"


def _look_first(doubt: str) -> str:
    return f"but {doubt}, so look into that before rolling it out"


def _guardrail_step(report: Json) -> str | None:
    """Harm to a guardrail comes before "keep running"."""
    harmful = [row for row in report["variants"] if row["key"] in report["harmed"]]
    names = [row["name"] for row in harmful if not row["retired"]]
    graduating = report["bandit"] and report["bandit"]["graduation"]["ready"]
    if not names or graduating or report["verdict"]["settled"]:
        return None
    verb, them = ("harms", "it") if len(names) == 1 else ("harm", "them")
    remedy = "finishing the experiment" if report["classical"] else f"retiring {them}"
    return f"while {listed(names)} {verb} a guardrail, so consider {remedy}"


def _awaiting_judgement(report: Json) -> bool:
    classical = report["classical"]
    return bool(classical and classical["judged_after"] and not classical["judged_at"])


def _time_left(report: Json) -> str:
    verdict = report["verdict"]
    if verdict["days_left"]:
        return f" for {duration(verdict['days_left'])}"
    if verdict["visitors_needed"]:
        return f" for about {roughly(verdict['visitors_needed'])} more visitors"
    return ""


def _row(report: Json, key: str) -> Json:
    rows: list[Json] = report["variants"]
    return next(row for row in rows if row["key"] == key)


def _name(report: Json, key: str) -> str:
    return quoted(_row(report, key)["name"])
