"""A ranking's items. They may come and go while it runs."""

from collections.abc import Collection, Mapping
from typing import Any

from accounts.models import Project
from experiments.lifecycle.editing import create
from experiments.lifecycle.rules import require
from experiments.lifecycle.transaction import StateError, audit, changing, changing_project
from experiments.models import Experiment, sql
from experiments.models.ranking import MAX_ITEMS, Item


def create_ranking(
    project: Project, *, by: str, items: Mapping[str, str | None], **fields: Any
) -> Experiment:
    """A new draft. `fields` are as for `create`."""
    with changing_project(project):
        fields["mode"] = Experiment.Mode.RANKING
        ranking = create(project, by=by, variants=[], **fields)
        change_items(ranking, by=by, add=items)
        return ranking


def change_items(
    experiment: Experiment,
    *,
    by: str,
    add: Mapping[str, str | None],
    remove: Collection[str] = (),
    replace: bool = False,
) -> None:
    """`add` maps keys to names; None keeps a name. With `replace`, all others are removed."""
    with changing(experiment):
        if experiment.mode != Experiment.Mode.RANKING:
            raise StateError(f"“{experiment.key}” has variants. Only a ranking has items.")
        for key in remove:
            require(key not in add, "remove", f"“{key}” is both added and removed.")
        live = dict(experiment.items.filter(active=True).values_list("key", "name"))
        leaving = live.keys() - add.keys() if replace else live.keys() & set(remove)
        coming = [key for key in add if key not in live]
        size = len(live) + len(coming) - len(leaving)
        require(size <= MAX_ITEMS, "items", f"A ranking has at most {MAX_ITEMS:,} items.")

        wanted = [(experiment.pk, key) for key in coming]
        former = sql.matching(Item, ("experiment_id", "key"), ("name",), wanted)
        names = live | {key: name for _, key, name in former}
        rows = [(experiment.pk, key, names[key], False) for key in leaving] + [
            (experiment.pk, key, names.get(key, "") if name is None else name, True)
            for key, name in add.items()
            if key not in live or name not in (None, live[key])
        ]
        sql.upsert(Item, ("experiment_id", "key"), ("name", "active"), rows)
        if rows:
            audit(experiment, by, "edited", f": {len(coming)} items added, {len(leaving)} removed")


def copy_items(source: Experiment, copy: Experiment) -> None:
    live = source.items.filter(active=True).values_list("key", "name")
    Item.objects.bulk_create(Item(experiment=copy, key=key, name=name) for key, name in live)
