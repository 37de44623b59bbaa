from django.db import models
from django.utils import timezone

from experiments.models.fields import between

MIN_DAYS, MAX_DAYS = 30, 3_650


class Retention(models.Model):
    """How long a project keeps raw rows. Without one, it keeps them for good."""

    project = models.OneToOneField("accounts.Project", models.CASCADE, primary_key=True)
    days = models.PositiveSmallIntegerField(validators=between(MIN_DAYS, MAX_DAYS))
    swept_on = models.IntegerField(default=0)  # Days since 1970.

    def __str__(self) -> str:
        return f"{self.days} days"


class Remnant(models.Model):
    """A deleted project whose raw rows are still being removed."""

    project_id = models.BigIntegerField(primary_key=True)
    experiment_ids = models.JSONField()
    deleted_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"project {self.project_id}"
