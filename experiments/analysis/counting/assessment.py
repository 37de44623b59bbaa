"""Works out from the raw rows what each exposure should add to the counts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from experiments.analysis.counting.attribution import (
    LOOKBACK,
    Act,
    Measure,
    Part,
    Result,
    after_refunds,
    attribute,
)
from experiments.models import Alias, Event, ExperimentGoal, Exposure, Goal, Outcome, sql
from experiments.models.alias import Link
from experiments.models.campaign import RECIPIENT_ID
from experiments.models.fields import DAY


class Seen(NamedTuple):
    """The fields of an Exposure. Tuples order by time."""

    time: int
    visitor: str
    id: int
    experiment_id: int
    allocation_id: int
    variant: int
    segment: str
    superseded: bool


class Assessment(NamedTuple):
    exposure: Seen
    first: Seen  # The visitor's earliest exposure, under any id. Only that one counts.
    root: str
    stored: dict[str, Result]  # By goal.
    results: dict[str, Result]

    @property
    def superseded(self) -> bool:
        return self.exposure is not self.first

    @property
    def changed(self) -> bool:
        return self.superseded != self.exposure.superseded or self.stored != self.results


class Method(NamedTuple):
    window: int
    measures: list[Measure]


def assess(
    project_id: int, ids: set[str], horizon: int, *, quiet_too: bool = False
) -> Iterator[Assessment]:
    """The exposures of `ids` and of all ids linked to them, from the day `horizon` on.

    An id with no event and no link has nothing to change, so it is left out unless `quiet_too`.
    """
    links = Alias.around(project_id, ids)
    roots = {id_: link.root for id_, link in links.items()}
    members: dict[str, list[str]] = defaultdict(list)
    for id_, root in roots.items():
        members[root].append(id_)
    wanted = {*roots, *members, *(ids if quiet_too else sql.having_rows(Event, project_id, ids))}
    exposures = sorted(map(Seen._make, sql.of_visitors(Exposure, Seen._fields, project_id, wanted)))
    stored = _outcomes([exposure.id for exposure in exposures])
    methods = _methods(project_id, {exposure.experiment_id for exposure in exposures})
    exposed = {roots.get(exposure.visitor, exposure.visitor) for exposure in exposures}
    acts = _acts(project_id, {id_ for id_ in wanted if roots.get(id_, id_) in exposed}, roots)

    firsts: dict[tuple[int, str], Seen] = {}
    for exposure in exposures:
        root = roots.get(exposure.visitor, exposure.visitor)
        first = firsts.setdefault((exposure.experiment_id, root), exposure)
        if exposure.time < horizon * DAY:
            continue
        had, results = stored.get(exposure.id, {}), {}
        if first is exposure:
            known = _known_at(exposure, [root, *members.get(root, ())], links)
            own = acts.get(root)
            if own and root in members and RECIPIENT_ID.fullmatch(exposure.visitor):
                own = _without_other_mail(own, exposure.visitor)
            results = _results(exposure, methods[exposure.experiment_id], own, known)
            if exposure.time - LOOKBACK < horizon * DAY:
                results = _with_stored_history(results, had, methods[exposure.experiment_id])
        yield Assessment(exposure, first, root, had, results)


def _known_at(exposure: Seen, ids: list[str], links: dict[str, Link]) -> set[str]:
    """Those of a visitor's ids that were linked to the exposed one by the time of the exposure."""

    def root_then(id_: str) -> str:
        while id_ in links and links[id_].time <= exposure.time:
            id_ = links[id_].user
        return id_

    own = root_then(exposure.visitor)
    return {id_ for id_ in ids if root_then(id_) == own}


def _without_other_mail(acts: dict[str, list[Act]], recipient: str) -> dict[str, list[Act]]:
    """What was done with one message counts for no other.

    Only those who click are linked, so the variant with more clicks would get more unsubscribes.
    """
    return {
        goal: [a for a in done if a.visitor == recipient or not RECIPIENT_ID.fullmatch(a.visitor)]
        for goal, done in acts.items()
    }


def _results(
    exposure: Seen, method: Method, acts: dict[str, list[Act]] | None, known: set[str]
) -> dict[str, Result]:
    return {
        measure.goal: result
        for measure in method.measures
        if acts and (result := attribute(measure, acts, exposure.time, method.window, known))
    }


def _with_stored_history(
    results: dict[str, Result], stored: dict[str, Result], method: Method
) -> dict[str, Result]:
    """Part of the history has passed the retention time, so what was worked out from it stands."""
    nothing = Result(False, 0.0, 0.0, 0.0, 0.0)
    return results | {
        measure.goal: results.get(measure.goal, nothing)._replace(
            before=stored[measure.goal].before
        )
        for measure in method.measures
        if measure.goal in stored
    }


def buyers(project_id: int, purchases: Collection[tuple[str, str]]) -> set[str]:
    """The ids that made these purchases, each given as goal and key."""
    keys = [(project_id, *purchase) for purchase in purchases]
    return {
        row[-1] for row in sql.matching(Event, ("project_id", "goal", "key"), ("visitor",), keys)
    }


def _acts(project_id: int, ids: set[str], roots: dict[str, str]) -> dict[str, dict[str, list[Act]]]:
    """Each visitor's events, by root id and goal."""
    fields = ("visitor", "goal", "key", "time", "value")
    events = sql.of_visitors(Event, fields, project_id, ids, "t.refunds IS NULL")
    # A refund follows its purchase, whatever id it was sent under.
    refunds: dict[tuple[str, str], list[float | None]] = defaultdict(list)
    for goal, key, amount in sql.lookup(
        Event,
        "t.goal, t.refunds, t.value",
        f"t.project_id = {project_id:d} AND t.refunds = k.value",
        {key for _, _, key, _, value in events if key and value},
    ):
        refunds[goal, key].append(amount)

    acts: dict[str, dict[str, list[Act]]] = {}
    for visitor, goal, key, time, value in events:
        value = kept = value or 0.0
        if (goal, key) in refunds:
            kept = after_refunds(value, refunds[goal, key])
        by_goal = acts.setdefault(roots.get(visitor, visitor), {})
        by_goal.setdefault(goal, []).append(Act(visitor, time, value, kept))
    return acts


def _outcomes(exposure_ids: list[int]) -> dict[int, dict[str, Result]]:
    columns = ", ".join(f't."{name}"' for name in ("exposure_id", "goal", *Result._fields))
    stored: dict[int, dict[str, Result]] = defaultdict(dict)
    where = "t.exposure_id = CAST(k.value AS bigint)"
    for exposure_id, goal, *result in sql.lookup(Outcome, columns, where, exposure_ids):
        stored[exposure_id][goal] = Result(*result)
    return stored


def _methods(project_id: int, experiment_ids: set[int]) -> dict[int, Method]:
    methods: dict[int, Method] = {}
    if not experiment_ids:
        return methods
    valued = Goal.objects.filter(project_id=project_id, kind=Goal.Kind.VALUE)
    by_value = set(valued.values_list("key", flat=True))
    for experiment_id, days, goal, mix, cap in ExperimentGoal.objects.filter(
        experiment__in=experiment_ids
    ).values_list("experiment", "experiment__window_days", "goal__key", "goal__parts", "cap"):
        weights = (mix or {goal: 1.0}).items()
        parts = tuple(Part(key, weight, key in by_value) for key, weight in weights)
        method = methods.setdefault(experiment_id, Method(days * DAY, []))
        method.measures.append(Measure(goal, parts, cap))
    return methods
