"""How a bandit is doing: what it has gained, who gets what, and whether it can graduate."""

from datetime import timedelta
from itertools import compress

from experiments import stats
from experiments.analysis.report import Json
from experiments.analysis.report.sentence import held_by
from experiments.analysis.steering import Bandit
from experiments.stats.graduation import SUSTAINED_DAYS, gain_at_means


def progress(bandit: Bandit, summary: stats.Summary, report: Json) -> Json:
    evidence = bandit.evidence
    newest = evidence.allocations.get(max(evidence.allocations, default=0))
    return {
        "warming_up": not bandit.memory.warmed_up,
        "warm_up": bandit.controls.warm_up,
        "floors": bandit.floors.tolist(),
        "blocked": list(compress(evidence.lineup.keys, bandit.blocked)),
        "gained": _gained(bandit, summary) if evidence.lineup.weights_changed else None,
        "last_change": newest and {"time": newest.created_at.isoformat(), "reason": newest.reason},
        "graduation": _graduation(bandit, summary, report),
        "context_by": evidence.experiment.context_by,
        "contexts": _contexts(bandit) if evidence.experiment.context_by else None,
    }


def _gained(bandit: Bandit, summary: stats.Summary) -> float:
    evidence = bandit.evidence
    lower = evidence.tally.lower_is_better
    if not evidence.experiment.context_by:
        return stats.gain_over_even_split(evidence.table.visitors, summary, lower_is_better=lower)
    return sum(
        gain_at_means(table.visitors, bandit.splits[context].effects, lower_is_better=lower)
        for context, table in evidence.contexts.items()
    )


def _contexts(bandit: Bandit) -> list[Json]:
    evidence, rows = bandit.evidence, []
    for context, table in evidence.contexts.items():
        favourite = bandit.splits[context].favourite if bandit.memory.warmed_up else None
        if table.visitors.any():
            rows.append(
                {
                    "key": context,
                    "values": context.split("|", len(evidence.experiment.context_by) - 1),
                    "visitors": round(table.visitors.sum()),
                    "weights": evidence.weights_for(context).tolist(),
                    "favourite": None if favourite is None else evidence.lineup.keys[favourite],
                }
            )
    return sorted(rows, key=lambda row: -row["visitors"])


def _graduation(bandit: Bandit, summary: stats.Summary, report: Json) -> Json:
    evidence, memory = bandit.evidence, bandit.memory
    experiment = evidence.experiment
    endless = experiment.half_life_days or experiment.context_by
    position = None if endless or not memory.warmed_up else stats.graduation_candidate(summary)
    key = None if position is None else evidence.lineup.keys[position]
    if key != memory.candidate or memory.candidate_since is None:
        memory.candidate, memory.candidate_since = key, evidence.now
    held = (evidence.now - memory.candidate_since) / timedelta(days=1)
    return {
        "candidate": key,
        "ready": key is not None and held >= SUSTAINED_DAYS,
        "days_left": key and max(SUSTAINED_DAYS - held, 0),
        "held_by": key and held_by(report, key),
        "automatic": experiment.auto_graduate,
    }
