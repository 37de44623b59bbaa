from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models
from msgspec import msgpack

from experiments.models.fields import raw_key

# Visitors in one step of counting. Bounds its memory, and how long it holds up writers.
MAX_WORK = 5_000

# Experiment, allocation, day, variant, segment, and the number of new exposures there.
Arrival = tuple[int, int, int, int, str, int]


class Backlog(models.Model):
    """What one commit added that is not yet in the counts.

    It is written with the raw rows and deleted with the change to the counts. A cursor on the
    rows' ids would not do: PostgreSQL can commit a lower id after a higher one.
    """

    project = raw_key("accounts.Project")
    size = models.IntegerField()
    # MessagePack lists.
    visitors = models.BinaryField()  # Whose outcomes may have changed.
    repriced = (
        models.BinaryField()
    )  # The goal and key of each purchase whose value may have changed.
    arrivals = models.BinaryField(null=True)  # NULL once they are counted.

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="backlog_of_project")]

    def __str__(self) -> str:
        return f"{self.size} visitors"

    @classmethod
    def note(
        cls,
        project_id: int,
        visitors: Sequence[str],
        *,
        repriced: Sequence[tuple[str, str]] = (),
        arrivals: Sequence[Arrival] = (),
    ) -> None:
        lists = [msgpack.encode(visitors), msgpack.encode(repriced)]
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {cls._meta.db_table} (project_id, size, visitors, repriced, arrivals)"
                " VALUES (%s, %s, %s, %s, %s)",
                [project_id, len(visitors), *lists, msgpack.encode(arrivals) if arrivals else None],
            )

    @classmethod
    def revisit(cls, project_id: int, visitors: Iterable[str]) -> None:
        """Have these visitors' outcomes worked out again."""
        remaining = iter(visitors)
        while chunk := list(islice(remaining, MAX_WORK)):
            cls.note(project_id, chunk)


def visitors_of(rows: "models.QuerySet[Any]") -> Iterator[set[str]]:
    """The ids in one project's raw rows, a step's worth at a time, along their index."""
    visitors, last = rows.order_by("visitor").values_list("visitor", flat=True), ""
    while ids := list(visitors.filter(visitor__gt=last)[:MAX_WORK]):
        last = ids[-1]
        yield set(ids)


class Ledger(models.Model):
    """The version of a project's counts. Of two workers that read it, only one can write."""

    project = models.OneToOneField("accounts.Project", models.CASCADE, primary_key=True)
    version = models.BigIntegerField(default=0)
    repairs = models.BigIntegerField(default=0)
    # Periods before this day are sealed: their raw rows may be gone, so their counts stand.
    horizon = models.IntegerField(default=0)

    def __str__(self) -> str:
        return f"version {self.version}"

    @classmethod
    def of(cls, project_id: int) -> "Ledger":
        return cls.objects.get_or_create(project_id=project_id)[0]

    @classmethod
    def claim(cls, project_id: int) -> "Ledger":
        """Claim the counts until the commit, whatever their version."""
        cls.of(project_id)
        cls.advance(project_id)
        return cls.of(project_id)

    @classmethod
    def horizon_of(cls, project_id: int) -> int:
        return (
            cls.objects.filter(project_id=project_id).values_list("horizon", flat=True).first() or 0
        )

    @classmethod
    def advance(cls, project_id: int, **expected: int) -> bool:
        """Claim the counts until the commit, if the ledger is as `expected`."""
        ledger = cls.objects.filter(project_id=project_id, **expected)
        return bool(ledger.update(version=models.F("version") + 1))
