"""The only writer of exposures and events. Each row commits with its note in the backlog."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from django.db import transaction

from experiments.models import Backlog, Event, Exposure, sql
from experiments.models.backlog import MAX_WORK
from experiments.models.fields import DAY

_EVENTS = Event._meta.db_table
_ON_REPEAT = f"""ON CONFLICT (project_id, goal, key)
    DO UPDATE SET value = excluded.value, public = false
    WHERE {_EVENTS}.public AND NOT excluded.public AND excluded.value IS NOT NULL
    AND excluded.refunds IS NULL"""


class ExposureRow(msgspec.Struct, array_like=True, order=True, gc=False):
    project_id: int
    visitor: str
    experiment_id: int
    variant: int
    allocation_id: int
    time: int
    segment: str = ""


class EventRow(NamedTuple):
    project_id: int
    visitor: str
    goal: str
    time: int
    key: str | None = None
    value: float | None = None
    refunds: str | None = None
    item: str | None = None
    public: bool = False


@transaction.atomic(savepoint=False)
def add_exposures(rows: Sequence[ExposureRow]) -> None:
    """Store one project's new exposures.

    Raises IntegrityError if another server got there first: run the transaction again, and it
    will find that server's answer.
    """
    rows = sorted(rows)  # One order of locks for all, so that two servers cannot deadlock.
    for start in range(0, len(rows), MAX_WORK):
        chunk = rows[start : start + MAX_WORK]
        sql.insert(Exposure, ExposureRow.__struct_fields__, chunk)
        cells = Counter(
            [(r.experiment_id, r.allocation_id, r.time // DAY, r.variant, r.segment) for r in chunk]
        )
        arrivals = [(*cell, number) for cell, number in cells.items()]
        Backlog.note(chunk[0].project_id, [row.visitor for row in chunk], arrivals=arrivals)


@transaction.atomic(savepoint=False)
def add_events(rows: Sequence[EventRow]) -> None:
    """Store one project's events.

    Of those with the same goal and key the first stays, but a server's value replaces a browser's.
    """
    keyed = {(row.goal, row.key): row for row in reversed(rows) if row.key and row.public}
    keyed |= {(row.goal, row.key): row for row in reversed(rows) if row.key and not row.public}
    rows = [row for row in rows if not row.key] + [keyed[name] for name in sorted(keyed)]
    for start in range(0, len(rows), MAX_WORK):
        chunk = rows[start : start + MAX_WORK]
        sql.insert(Event, EventRow._fields, chunk, _ON_REPEAT)
        repriced = [
            (row.goal, key)
            for row in chunk
            if not row.public and (key := row.refunds or (row.value is not None and row.key))
        ]
        Backlog.note(chunk[0].project_id, list({row.visitor for row in chunk}), repriced=repriced)
