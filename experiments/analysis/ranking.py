"""From a ranking's counts to its report, and to the posterior that `rank` draws from."""

import logging
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from msgspec import msgpack

from experiments.analysis.report import Json, health
from experiments.analysis.report.wording import counted, quoted, share
from experiments.models import Experiment, Report, sql
from experiments.models.ranking import MAX_ITEMS, Beliefs, ItemCount, RankingPosterior
from experiments.stats.ranking import Fit, fit
from experiments.stats.sample import Floats

logger = logging.getLogger(__name__)

REPORTED_ITEMS = 100
# Removed items still tell of the positions and of what a new item is like.
FITTED_ITEMS = 2 * MAX_ITEMS
LEADER_CONVERSIONS = 10
SILENT_IMPRESSIONS = 5_000
REST = timedelta(seconds=3)


@dataclass(frozen=True)
class Standings:
    """The items in the ranking come first, then the newest of those removed."""

    items: list[tuple[int, str, str, bool]]  # Id, key, name, and whether it is in the ranking.
    impressions: Floats
    conversions: Floats
    fitted: Fit

    @classmethod
    def of(cls, experiment: Experiment) -> "Standings":
        ordered = experiment.items.order_by("-active", "-id")[:FITTED_ITEMS]
        items = list(ordered.values_list("id", "key", "name", "active"))
        index = {item[0]: at for at, item in enumerate(items)}
        columns = 't.item_id, t."position", t.impressions, t.conversions'
        where = f"t.experiment_id = {experiment.pk:d} AND t.item_id = CAST(k.value AS bigint)"
        counts = np.array(sql.lookup(ItemCount, columns, where, list(index)), int).reshape(-1, 4)
        tables = np.zeros((2, len(items), counts[:, 1].max(initial=0) + 1))
        tables[:, [index[id_] for id_ in counts[:, 0].tolist()], counts[:, 1]] = counts[:, 2:].T
        return cls(items, tables[0], tables[1], fit(tables[0], tables[1]))

    def rows(self) -> list[Json]:
        """The items in the ranking: best first, then those not shown yet, as they were added."""
        shown, won = self.impressions.sum(1).tolist(), self.conversions.sum(1).tolist()
        places = (self.impressions @ np.arange(1, self.impressions.shape[1] + 1)).tolist()
        means, intervals = self.fitted.mean.tolist(), self.fitted.interval.tolist()
        return [
            {
                "key": key,
                "name": name or key,
                "impressions": int(shown[at]),
                "conversions": int(won[at]),
                "rate": min(means[at], 1.0) if shown[at] else None,
                "interval": intervals[at] if shown[at] else None,
                "mean_position": places[at] / shown[at] if shown[at] else None,
            }
            for *_, at, key, name in sorted(
                (-means[at] if shown[at] else 0, id_, at, key, name)
                for at, (id_, key, name, active) in enumerate(self.items)
                if active
            )
        ]

    def beliefs(self) -> Beliefs:
        each = zip(self.items, self.fitted.shape.tolist(), self.fitted.mean.tolist(), strict=True)
        items = {item[0]: (shape, mean) for item, shape, mean in each if item[3]}
        return Beliefs(items, (self.fitted.prior_shape, self.fitted.prior_mean))


def current_report(experiment: Experiment) -> Json:
    """The report to show. It follows an edit at once, and writes nothing."""
    stored = Report.objects.get(pk=experiment.pk)
    edited = stored.memory.get("config_version") != experiment.project.config_version
    if stored.is_outdated and edited:
        return _compose(experiment, Standings.of(experiment))
    return dict(stored.data)


def recompute(experiment: Experiment) -> None:
    """Store the report and the posterior, unless another worker has stored newer ones."""
    report = Report.objects.filter(pk=experiment.pk)
    revision = report.values_list("revision", flat=True).get()  # Before the counts are read.
    experiment.refresh_from_db()
    memory = {"config_version": experiment.project.config_version}
    standings, now = Standings.of(experiment), timezone.now()
    data = _compose(experiment, standings)
    posterior = {"revision": revision, "beliefs": msgpack.encode(standings.beliefs())}
    with transaction.atomic():
        if report.filter(computed_revision__lt=revision).update(
            data=data,
            memory=memory,
            computed_revision=revision,
            computed_at=now,
            rests_until=now + REST,
        ):
            RankingPosterior.objects.update_or_create(experiment=experiment, defaults=posterior)


def refresh_rankings() -> None:
    due = Report.objects.due().values("experiment")
    for experiment in Experiment.objects.filter(mode=Experiment.Mode.RANKING, pk__in=due):
        try:
            recompute(experiment)
        except Exception:
            logger.exception("The report of ranking %s could not be computed.", experiment.pk)


def _compose(experiment: Experiment, standings: Standings) -> Json:
    rows, goal = standings.rows(), experiment.goal
    shown, won = standings.impressions.sum(0), standings.conversions.sum(0)
    leader = rows[0] if rows and rows[0]["conversions"] >= LEADER_CONVERSIONS else None
    positions = zip(shown.tolist(), won.tolist(), standings.fitted.attention.tolist(), strict=True)
    return {
        "experiment": {
            name: getattr(experiment, name) for name in ("key", "name", "mode", "status")
        },
        "computed_at": timezone.now().isoformat(),
        "goal": {"key": goal.key, "name": str(goal)},
        "item_count": len(rows),
        "lists": int(shown[0]),
        "impressions": int(shown.sum()),
        "conversions": int(won.sum()),
        "new_item_rate": min(standings.fitted.prior_mean, 1.0) if won.any() else None,
        "items": rows[:REPORTED_ITEMS],
        "positions": [
            {"position": at, "impressions": int(n), "conversions": int(c), "attention": attention}
            for at, (n, c, attention) in enumerate(positions, 1)
            if n
        ],
        "verdict": {
            "state": "collecting",
            "winner": None,
            "leader": leader and leader["key"],
            "summary": _summary(experiment, rows, leader, int(shown[0])),
        },
        "health": [
            _goal_firing(goal.key, shown.sum(), won.sum()),
            health.passed("stale_weights", "The report and the posteriors are up to date."),
        ],
    }


def _summary(experiment: Experiment, rows: list[Json], leader: Json | None, lists: int) -> str:
    if not rows:
        return "This ranking has no items yet."
    if not lists:
        step = "start the ranking, then call rank" if experiment.is_draft else "call rank"
        return f"No data yet: {step} to show a list."
    if leader is None:
        return f"After {counted(lists, 'list')}, it is too early to say which items do best."
    return (
        f"{quoted(leader['name'])} is the best of {counted(len(rows), 'item')} so far: in first "
        f"place it converts about {share(leader['rate'])} of the times that it is shown."
    )


def _goal_firing(goal: str, impressions: float, conversions: float) -> Json:
    if conversions:
        return health.passed("goal_firing", "Conversions are being credited to items.")
    if impressions < SILENT_IMPRESSIONS:
        return health.passed("goal_firing", "It is too early to expect a conversion.")
    return health.failed(
        "goal_firing",
        f"No item has a conversion after {impressions:,.0f} impressions. The likely cause is that "
        f"events of {quoted(goal)} lack `item`, or have another visitor id than rank was given. "
        "Check both.",
    )
