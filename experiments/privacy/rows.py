"""Raw rows as people should read them: keys for ids, and times for microseconds."""

from collections.abc import Iterator
from typing import Any

from msgspec import json

from accounts.models import Project
from experiments.models import Alias, Event, Exposure, Variant
from experiments.models.fields import to_datetime
from experiments.models.ranking import Impression, Item

Row = dict[str, Any]
TABLES: dict[str, type[Alias | Event | Exposure | Impression]] = {
    "links": Alias,
    "exposures": Exposure,
    "events": Event,
    "impressions": Impression,
}
_COLUMNS = {
    "links": ("user",),
    "exposures": ("experiment", "variant", "allocation", "segment"),
    "events": ("goal", "key", "value", "refunds", "item"),
    "impressions": ("experiment", "items"),
}


def rows_of(project: Project, table: str, ids: set[str]) -> Iterator[Row]:
    stored = TABLES[table].objects.filter(project=project, visitor__in=ids)
    rows: list[Row] = list(stored.order_by("visitor").values("visitor", "time", *_COLUMNS[table]))
    experiments = dict(project.experiments.values_list("pk", "key"))
    used = {row["experiment"] for row in rows if "experiment" in row}
    variants = Variant.objects.filter(experiment__in=used).values_list(
        "experiment", "position", "key"
    )
    variant_keys = {(experiment, position): key for experiment, position, key in variants}
    item_keys = dict(Item.objects.filter(experiment__in=used).values_list("pk", "key"))
    for row in rows:
        row["time"] = to_datetime(row["time"])
        if table == "events":
            row["id"] = row.pop("key")
        elif table == "exposures":
            row["variant"] = variant_keys[row["experiment"], row["variant"]]
            row["segment"] = json.decode(row["segment"] or "{}")
        elif table == "impressions":
            row["items"] = [item_keys[item] for item in json.decode(row["items"])]
        if "experiment" in row:
            row["experiment"] = experiments[row["experiment"]]
        yield row
