"""One goal's results for each variant."""

import numpy as np

from experiments import stats
from experiments.analysis.report.tally import Json, Lineup, Tally

# What would let a reader judge a classical test before its end.
EVIDENCE = (
    *("interval", "prob_best", "prob_beats_control", "expected_loss"),
    *("lift_interval", "lift_bounds", "p_value", "posterior"),
)


def summarize(lineup: Lineup, tally: Tally) -> stats.Summary:
    return stats.summarize(
        tally.visitors,
        tally.conversions,
        **tally.options,
        weights_changed=lineup.weights_changed,
        only_comparable=True,
        active=lineup.contenders,
    )


def judge(lineup: Lineup, tally: Tally, tests: int = 1) -> stats.Verdict:
    return stats.verdict(
        tally.visitors,
        tally.conversions,
        **tally.options,
        active=lineup.contenders,
        tests=tests,
        margin=lineup.margin,
    )


def results(lineup: Lineup, tally: Tally, summary: stats.Summary, verdict: stats.Verdict) -> Json:
    def key(position: int | None) -> str | None:
        return None if position is None else lineup.keys[position]

    totals = _totals(lineup, tally)
    return {
        "goal": {
            "key": tally.key,
            "name": tally.name or tally.key,
            "kind": "conversion" if tally.values is None else "value",
            "lower_is_better": tally.lower_is_better,
            "currency": tally.currency,
            "cap": tally.cap,
            "cuped_gain": summary.cuped_gain,
            "adjusted": bool(summary.adjusted),
        },
        "visitors": sum(row["visitors"] for row in totals),
        "variants": [
            row | _estimates(k, row, summary, lineup) | finding(k, verdict, summary.comparable[k])
            for k, row in enumerate(totals)
        ],
        "verdict": {
            "state": verdict.state.value,
            "winner": key(verdict.winner),
            "beats_all": verdict.beats_all,
            "leader": key(summary.leader),
            "settled": verdict.settled,
            "min_effect": lineup.margin,
            "visitors_needed": verdict.visitors_needed,
        },
    }


def finding(position: int, verdict: stats.Verdict, comparable: bool) -> Json:
    """What the test has shown about one variant against the control."""
    if not position or not comparable:
        standing = "no_data" if position else "control"
        return {"standing": standing, "p_value": None, "lift_bounds": None}
    shown = {"better": verdict.better, "worse": verdict.worse, "negligible": verdict.negligible}
    bounds = verdict.lift_bounds[position]
    return {
        "standing": next((name for name, mask in shown.items() if mask[position]), "undecided"),
        "p_value": float(verdict.p_value[position]),
        "lift_bounds": bounds and list(bounds),
    }


def undecide(variants: list[Json]) -> None:
    for row in variants:
        if row["standing"] in ("better", "worse", "negligible"):
            row["standing"] = "undecided"


def blind(variants: list[Json]) -> None:
    undecide(variants)
    for row in variants:
        row.update(dict.fromkeys(EVIDENCE))


def _totals(lineup: Lineup, tally: Tally) -> list[Json]:
    visitors, conversions, total, _ = (table.sum(0) for table in tally.sample.tables())
    if len(visitors) != len(lineup.keys):
        raise ValueError(f"{len(lineup.keys)} variants are named, but {len(visitors)} are counted")
    uncapped = total if tally.uncapped is None else np.atleast_2d(np.array(tally.uncapped)).sum(0)
    return [
        {
            "key": key,
            "name": lineup.names[k],
            "visitors": round(visitors[k]),
            "conversions": round(conversions[k]),
            "total": None if tally.values is None else float(total[k]),
            "uncapped_total": None if tally.values is None else float(uncapped[k]),
            "weight": None if lineup.weights is None else float(lineup.weights[k]),
            "retired": lineup.active is not None and not lineup.active[k],
        }
        for k, key in enumerate(lineup.keys)
    ]


def _estimates(k: int, row: Json, summary: stats.Summary, lineup: Lineup) -> Json:
    seen, compared = row["visitors"] > 0, summary.comparable[k]
    contending = compared and lineup.contenders[k]
    beside_control = k > 0 and compared and summary.comparable[0]
    posterior = {name: float(each[k]) for name, each in vars(summary.posterior).items()}
    return {
        "rate": float(summary.mean[k]) if seen else None,
        "interval": summary.interval[k].tolist() if seen else None,
        "posterior": posterior if seen else None,
        "prob_best": float(summary.prob_best[k]) if contending else None,
        "expected_loss": float(summary.expected_loss[k]) if contending else None,
        "prob_beats_control": float(summary.prob_beats_control[k]) if beside_control else None,
        "lift": float(summary.lift[k]) if summary.has_lift[k] else None,
        "lift_interval": summary.lift_interval[k].tolist() if summary.has_lift[k] else None,
    }
