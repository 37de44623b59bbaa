from collections.abc import Iterable
from itertools import islice

import msgspec
from django.db import models

from experiments.models.fields import raw_key

# Bounds the memory and the time of one step of counting.
MAX_WORK = 5_000


class Work(msgspec.Struct, array_like=True):
    # Visitors whose outcomes may have changed.
    visitors: list[str] = []
    # New exposures: experiment, allocation, day, variant, segment, and how many.
    arrivals: list[tuple[int, int, int, int, str, int]] = []
    # Purchases that were refunded: goal and key.
    refunded: list[tuple[str, str]] = []


class Backlog(models.Model):
    """What one commit added that is not yet in the counts.

    It is written with the raw rows and deleted with the change to the counts. A cursor on the
    rows' ids would not do: PostgreSQL can commit a lower id after a higher one.
    """

    project = raw_key("accounts.Project")
    size = models.IntegerField()
    work = models.BinaryField()  # A `Work`, packed.

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="backlog_of_project")]

    def __str__(self) -> str:
        return f"{self.size} rows"

    @classmethod
    def revisit(cls, project_id: int, visitors: Iterable[str]) -> None:
        """Have these visitors' outcomes worked out again."""
        remaining = iter(visitors)
        while chunk := list(islice(remaining, MAX_WORK)):
            work = msgspec.msgpack.encode(Work(visitors=chunk))
            cls.objects.create(project_id=project_id, size=len(chunk), work=work)


class Ledger(models.Model):
    """The version of a project's counts. Of two workers that read it, only one can write."""

    project = models.OneToOneField("accounts.Project", models.CASCADE, primary_key=True)
    version = models.BigIntegerField(default=0)
    repairs = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"version {self.version}"
