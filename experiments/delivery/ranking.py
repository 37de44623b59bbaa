"""`rank`: the best items of a fresh draw from their posteriors."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
import numpy as np

from experiments.delivery import enrolment
from experiments.delivery.config import ExperimentConfig, ProjectConfig
from experiments.delivery.http import Call, Request, Route
from experiments.delivery.parsing import Attributes, Id, parse
from experiments.delivery.refusal import Refusal
from experiments.models import Alias, Backlog, sql
from experiments.models.fields import now_micros
from experiments.models.ranking import MAX_POSITIONS, Beliefs, Impression, Item, RankingPosterior
from experiments.stats.ranking import USUAL_RATE, USUAL_SHAPE, Sampler

NO_DATA = Beliefs({}, (USUAL_SHAPE, USUAL_RATE))
FIELDS = ("project_id", "visitor", "experiment_id", "time", "items")


class Rank(msgspec.Struct, forbid_unknown_fields=True):
    visitor: Id
    count: Annotated[int, msgspec.Meta(ge=1, le=MAX_POSITIONS)]
    attributes: Attributes | None = None


class Ranked(msgspec.Struct, gc=False):
    """`variants` are the items' keys, in the order to show them."""

    variants: list[str]
    enrolled: bool


@dataclass(frozen=True)
class _Shelf:
    ids: list[int]
    keys: list[str]
    revision: int | None
    sampler: Sampler


def _parse(request: Request) -> tuple[str, Rank]:
    return request.params["key"], parse(request.body, Rank)


def _handle(config: ProjectConfig, calls: list[Call[tuple[str, Rank]]]) -> list[Any]:
    answers: list[Any] = [None] * len(calls)
    groups: dict[str, list[int]] = defaultdict(list)
    for index, call in enumerate(calls):
        key = call.data[0]
        found = config.experiments.get(key)
        if found is None or not (call.secret or found.assigned_by == "app"):
            reach = "" if call.secret else " that the public key can reach"
            answers[index] = Refusal(404, "key", f"This project has no ranking “{key}”{reach}.")
        elif found.mode != "ranking":
            answers[index] = Refusal(409, "key", f"“{key}” is not a ranking. Call decide instead.")
        else:
            groups[key].append(index)
    for key, indexes in sorted(groups.items()):
        ranked = rank(config, config.experiments[key], [calls[i].data[1] for i in indexes])
        for index, answer in zip(indexes, ranked, strict=True):
            answers[index] = answer
    return answers


def rank(config: ProjectConfig, ranking: ExperimentConfig, asked: list[Rank]) -> list[Ranked]:
    """Answer each request and store its impression. Call it inside a transaction.

    Those who do not take part get the items in the order in which they were added.
    """
    shelf, now = _shelf(config, ranking), now_micros()
    admitted = _admitted(config, ranking, asked)
    longest = max(each.count for each in asked)
    lists = iter(shelf.sampler.lists(sum(admitted), longest, np.random.default_rng()))
    answers, rows = [], []
    for each, takes_part in zip(asked, admitted, strict=True):
        if takes_part and (chosen := next(lists)[: each.count]):
            answers.append(Ranked([shelf.keys[at] for at in chosen], True))
            items = msgspec.json.encode([shelf.ids[at] for at in chosen]).decode()
            rows.append((config.id, each.visitor, ranking.id, now, items))
        else:
            answers.append(Ranked(shelf.keys[: each.count], False))
    sql.insert(Impression, FIELDS, rows)
    Backlog.revisit(config.id, {row[1] for row in rows})
    return answers


def _admitted(config: ProjectConfig, ranking: ExperimentConfig, asked: list[Rank]) -> list[bool]:
    """Past a plan's limit, only those who have had a list before."""
    asks = [enrolment.Ask(ranking, each.visitor, each.attributes or {}) for each in asked]
    if config.enrolling:
        return enrolment.admitted(config, asks)
    known = _returning(config.id, ranking.id, {each.visitor for each in asked})
    returning = [ask for ask in asks if ask.visitor in known]
    answers = iter(enrolment.admitted(replace(config, enrolling=True), returning))
    return [ask.visitor in known and next(answers) for ask in asks]


def _returning(project_id: int, ranking_id: int, ids: set[str]) -> set[str]:
    """Those of `ids` that have an impression, or are linked to an id that has one."""
    roots = Alias.roots(project_id, ids)
    where = f"""t.id = (SELECT id FROM {Impression._meta.db_table} WHERE visitor = k.value
        AND project_id = {project_id:d} AND experiment_id = {ranking_id:d} LIMIT 1)"""
    shown = sql.lookup(Impression, "t.visitor", where, ids.union(roots, roots.values()))
    seen = {roots.get(id_, id_) for (id_,) in shown}
    return {id_ for id_ in ids if roots.get(id_, id_) in seen}


def _shelf(config: ProjectConfig, ranking: ExperimentConfig) -> _Shelf:
    """A change of items comes with a new `config`; a new posterior is noticed by its revision."""
    name = ("shelf", ranking.id)
    shelf: _Shelf | None = config.memo.get(name)
    stored = f"FROM {RankingPosterior._meta.db_table} WHERE experiment_id = {ranking.id:d}"
    if shelf and shelf.revision == sql.fetch(f"SELECT max(revision) {stored}")[0][0]:
        return shelf
    revision, beliefs = None, NO_DATA
    if found := sql.fetch(f"SELECT revision, beliefs {stored}"):
        revision, beliefs = found[0][0], msgspec.msgpack.decode(found[0][1], type=Beliefs)
    if shelf:
        ids, keys = shelf.ids, shelf.keys
    else:
        items = Item.objects.filter(experiment=ranking.id, active=True).values_list("id", "key")
        ids, keys = [id_ for id_, _ in items], [key for _, key in items]
    shape, mean = np.array([beliefs.items.get(id_, beliefs.prior) for id_ in ids]).reshape(-1, 2).T
    config.memo[name] = shelf = _Shelf(ids, keys, revision, Sampler(shape, mean))
    return shelf


RANK = Route("/api/v1/experiments/{key}/rank", _parse, _handle, public=True)
ROUTES: list[Route[Any]] = [RANK]
