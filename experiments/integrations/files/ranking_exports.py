"""A ranking has items in place of variants, and impressions in place of exposures."""

import json
from collections.abc import Iterator

from experiments.analysis.ranking import Standings
from experiments.integrations.files.download import Row
from experiments.integrations.files.pages import in_pages
from experiments.models import Experiment
from experiments.models.fields import to_datetime
from experiments.models.ranking import Impression, Item

RESULTS = "item name impressions conversions rate rate_low rate_high mean_position"
IMPRESSIONS = "visitor time position item"


def results(experiment: Experiment) -> Iterator[Row]:
    for item in Standings.of(experiment).rows():
        yield [
            *(item[name] for name in ("key", "name", "impressions", "conversions", "rate")),
            *(item["interval"] or [None, None]),
            item["mean_position"],
        ]


def impressions(experiment: Experiment) -> Iterator[Row]:
    keys = dict(Item.objects.filter(experiment=experiment).values_list("id", "key"))
    # Without the project in the filter, the database walks the ids instead of sorting each page.
    lists = Impression.objects.filter(experiment=experiment)
    for _, visitor, time, items in in_pages(
        lists.values_list("id", "visitor", "time", "items"), "id"
    ):
        for position, item in enumerate(json.loads(items), start=1):
            if item not in keys:  # Added since the export began.
                keys = dict(Item.objects.filter(experiment=experiment).values_list("id", "key"))
            yield visitor, to_datetime(time), position, keys[item]
