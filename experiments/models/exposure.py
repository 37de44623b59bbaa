from collections.abc import Iterable

from django.db import models

from experiments.models import sql
from experiments.models.fields import MAX_ID_LENGTH, raw_key


class Exposure(models.Model):
    """The first time that an id was shown a variant. Write through `delivery.store`."""

    project = raw_key("accounts.Project")
    visitor = models.CharField(max_length=MAX_ID_LENGTH)
    experiment = raw_key("experiments.Experiment")
    variant = models.PositiveSmallIntegerField()  # Its position.
    allocation = raw_key("experiments.Allocation")
    time = models.BigIntegerField()
    segment = models.TextField(blank=True)  # A JSON object of names and values, or empty.
    # Derived: a linked id was exposed earlier, so this row is left out of the counts.
    superseded = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "visitor", "experiment"], name="one_exposure"
            )
        ]

    def __str__(self) -> str:
        return self.visitor


class Conflict(models.Model):
    """An id that was shown a variant other than the one it is counted in."""

    experiment = raw_key("experiments.Experiment")
    visitor = models.CharField(max_length=MAX_ID_LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["experiment", "visitor"], name="one_conflict")
        ]

    def __str__(self) -> str:
        return self.visitor

    @classmethod
    def record(cls, conflicts: Iterable[tuple[int, str]]) -> None:
        rows = sorted(set(conflicts))
        sql.insert(cls, ("experiment_id", "visitor"), rows, "ON CONFLICT DO NOTHING")
