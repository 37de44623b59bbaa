"""A ranking's items, the lists that were shown, and what has been learned from them."""

from typing import NamedTuple

from django.db import models

from experiments.models.fields import MAX_ID_LENGTH, raw_key

MAX_ITEMS = 10_000
MAX_POSITIONS = 100
MAX_NAME_LENGTH = 200


class Item(models.Model):
    """Something that a ranking can show. Change them through `lifecycle.items`."""

    experiment = models.ForeignKey("experiments.Experiment", models.CASCADE, related_name="items")
    key = models.CharField(max_length=MAX_ID_LENGTH)
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # A removed item keeps its counts, and has them again if it comes back.
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("experiment", "key", name="one_item_per_key")]

    def __str__(self) -> str:
        return self.name or self.key


class Impression(models.Model):
    """One list that was shown to a visitor."""

    project = raw_key("accounts.Project")
    visitor = models.CharField(max_length=MAX_ID_LENGTH)
    experiment = raw_key("experiments.Experiment")
    time = models.BigIntegerField()
    items = models.TextField()  # A JSON list of ids, by position.
    # What this row has added to the counts: a JSON list of the positions that converted. Empty
    # until the row is counted.
    counted = models.TextField(blank=True, db_default="")

    class Meta:
        indexes = [models.Index(fields=["project", "visitor"], name="impressions_of_visitor")]

    def __str__(self) -> str:
        return self.visitor


class ItemCount(models.Model):
    """How one item did in one position, from 0."""

    experiment = raw_key("experiments.Experiment")
    item = raw_key("experiments.Item")
    position = models.PositiveSmallIntegerField()
    impressions = models.BigIntegerField()
    conversions = models.BigIntegerField()
    # How many of those have passed the retention time, and have no raw row any more.
    sealed_impressions = models.BigIntegerField(db_default=0)
    sealed_conversions = models.BigIntegerField(db_default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["experiment", "item", "position"], name="one_item_count"
            )
        ]

    def __str__(self) -> str:
        return f"{self.conversions} of {self.impressions}"


class Beliefs(NamedTuple):
    """The shape and the mean of each item's gamma posterior, by id, and those of a new item."""

    items: dict[int, tuple[float, float]]
    prior: tuple[float, float]


class RankingPosterior(models.Model):
    """What `rank` draws from. It is to a ranking what an allocation is to a bandit."""

    experiment = models.OneToOneField(
        "experiments.Experiment", models.CASCADE, primary_key=True, related_name="+"
    )
    revision = models.BigIntegerField()  # Of the report that it was computed with.
    beliefs = models.BinaryField()  # `Beliefs`, in MessagePack.

    def __str__(self) -> str:
        return f"revision {self.revision}"
