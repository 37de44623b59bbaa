"""What the report's templates need, from any report."""

from itertools import groupby

from experiments.analysis.compose import RECENT_CHANGES
from experiments.analysis.notices import graduate_of
from experiments.analysis.report import Json
from experiments.analysis.report.sentence import held_by, objection
from experiments.dashboard.report import pictures
from experiments.dashboard.report.pictures import Colours

MAX_DRAWN = 8  # As many as there are colours.
MAX_PER_SEGMENT = 4
STATES = {
    "collecting": ("Collecting", "info"),
    "winner": ("Winner", "good"),
    "worse": ("Worse than the control", "bad"),
    "negligible": ("Too small to matter", "info"),
    "inconclusive": ("No difference shown", "info"),
    "withheld": ("Verdict withheld", "warn"),
}
STANDINGS = {
    "better": ("Better", "good"),
    "worse": ("Worse", "bad"),
    "negligible": STATES["negligible"],
    "no_data": ("No data yet", ""),
}
CHECKS = {
    "sample_ratio": "Sample ratio",
    "two_variants": "Visitors in two variants",
    "goal_firing": "Goals firing",
    "late_conversions": "Conversions still to come",
    "stale_weights": "Up to date",
}


def layout(report: Json) -> Json:
    order = _order(report["variants"])
    colours = _colours(order)
    rows = _rows(report["variants"], order, colours, report["variants"])
    for row in rows:
        row["harms"] = row["key"] in report["harmed"]
    checks = [check | {"title": CHECKS[check["check"]]} for check in report["health"]]
    lifts = [row for row in rows[1:MAX_DRAWN] if row["lift"] is not None]
    axis = pictures.lift_axis(lifts)
    return {
        "report": report,
        "goal": report["goal"],
        "state": state_badge(report),
        "blind": bool(report["classical"] and not report["classical"]["judged_at"]),
        "rows": rows,
        "leader": next((row for row in rows if row["key"] == _favourite(report)), None),
        "choice": next((row for row in rows if row["key"] == advised_rollout(report)), None),
        "undrawn": len(rows) - len(colours),
        "conversions": sum(row["conversions"] for row in rows),
        "has_weights": bool(report["experiment"]),
        "checks": checks,
        "failing": [check for check in checks if not check["ok"]],
        "lifts": [row | {"bar": pictures.lift_bar(row, axis)} for row in lifts],
        "lift_ticks": pictures.lift_ticks(axis),
        "curves": pictures.curves(report, colours),
        "rates": pictures.rates(report, colours),
        "weights": pictures.weights(report, colours),
        "changes": report["weight_history"][::-1][:RECENT_CHANGES],
        "goals": [_goal(part, order, colours, report["variants"]) for part in report["goals"]],
        "segments": _segments(report, order, colours),
        "contexts": _contexts(report, colours),
    }


def _favourite(report: Json) -> str | None:
    favourite: str | None = report["verdict"]["winner"] or report["verdict"]["leader"]
    return favourite


def advised_rollout(report: Json) -> str | None:
    choice = report["verdict"]["winner"] or graduate_of(report)
    return None if held_by(report, choice) else choice


def state_badge(report: Json) -> tuple[str, str]:
    """The verdict in a few words, and its tone."""
    state, bandit = report["verdict"]["state"], report["bandit"]
    if state == "winner" and objection(report, report["verdict"]["winner"]):
        return "Better, but at a cost", "warn"
    if state == "winner" and not report["verdict"]["beats_all"]:
        return "Beats the control", "good"
    if bandit and state not in ("winner", "withheld") and bandit["graduation"]["ready"]:
        return "Little left to gain", "warn" if bandit["graduation"]["held_by"] else "good"
    if bandit and state in ("collecting", "worse") and report["experiment"]["status"] != "finished":
        return "Warming up" if bandit["warming_up"] else "Learning", "info"
    return STATES[state]


def _order(variants: list[Json]) -> list[int]:
    """As set up; or, if there are too many to take in, the control and then the most promising."""
    positions = list(range(1, len(variants)))
    if len(variants) > MAX_DRAWN:
        positions.sort(key=lambda k: (-(variants[k]["prob_best"] or 0), -variants[k]["visitors"]))
    return [0, *positions]


def _colours(order: list[int]) -> Colours:
    return {position: colour for colour, position in enumerate(order[:MAX_DRAWN])}


def _rows(rows: list[Json], order: list[int], colours: Colours, named: list[Json]) -> list[Json]:
    return [
        rows[k]
        | {
            "name": named[k]["name"],
            "colour": colours.get(k, pictures.OTHERS),
            "badge": STANDINGS.get(rows[k]["standing"]),
        }
        for k in order
    ]


def _with_bars(rows: list[Json]) -> list[Json]:
    axis = pictures.lift_axis(rows)
    return [row | {"bar": pictures.lift_bar(row, axis)} for row in rows]


def _goal(part: Json, order: list[int], colours: Colours, named: list[Json]) -> Json:
    rows = _rows(part["variants"], order, colours, named)
    for row in rows:
        if row["key"] in part["breaking_limit"]:
            row["badge"] = ("Breaks the limit", "bad")
    return part | {"rows": _with_bars(rows)}


def _segments(report: Json, order: list[int], colours: Colours) -> list[Json]:
    groups = []
    for name, parts in groupby(report["segments"], key=lambda part: part["name"]):
        rows = []
        for part in parts:
            control, *others = _rows(part["variants"], order, colours, report["variants"])
            others.sort(key=lambda row: row["standing"] not in ("better", "worse"))
            shown = others[:MAX_PER_SEGMENT]
            rows += [
                row | {"segment": part, "control": control, "span": 0 if place else len(shown)}
                for place, row in enumerate(shown)
            ]
        findings = sum(row["standing"] in ("better", "worse") for row in rows)
        groups.append({"name": name, "rows": _with_bars(rows), "findings": findings})
    return groups


def _contexts(report: Json, colours: Colours) -> list[Json] | None:
    if not report["bandit"] or report["bandit"]["contexts"] is None:
        return None
    names = {row["key"]: row["name"] for row in report["variants"]}
    contexts = []
    for context in report["bandit"]["contexts"]:
        parts, start = [], 0.0
        for k, (name, weight) in enumerate(zip(names.values(), context["weights"], strict=True)):
            box = {"x": f"{start:.2%}", "width": f"{weight:.2%}"}
            colour = colours.get(k, pictures.OTHERS)
            parts.append({"name": name, "weight": weight, "colour": colour, **box})
            start += weight
        top = sorted(parts, key=lambda part: -part["weight"])[:3]
        shown = {"parts": parts, "top": top, "favourite": names.get(context["favourite"])}
        contexts.append(context | shown)
    return contexts
