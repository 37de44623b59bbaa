"""Simulated raw rows, made inside the database, and the notes that have them counted."""

from collections.abc import Sequence
from itertools import groupby, product
from operator import itemgetter

import msgspec
from django.db import connection

from benchmarks.scale.plan import Slot
from experiments.models import Backlog
from experiments.models.fields import DAY, SECOND

PRIME = 2**31 - 1  # Also where the first eight digits of the load's new ids end.
SEGMENTS = [
    msgspec.json.encode({"device": device, "source": source, "visitor": visitor}).decode()
    for device, source, visitor in product(
        ("mobile", "desktop"), ("direct", "search", "social"), ("new", "returning")
    )
]


def add_visitors(slots: Sequence[Slot], count: int, *, numbered: bool = False) -> None:
    """Exposures under random-looking ids, in the index's order, or under "visitor-0" and up."""
    _run(
        f"CREATE TEMP TABLE slot (id integer PRIMARY KEY, {' bigint, '.join(Slot._fields)} bigint)"
    )
    with connection.cursor() as cursor:
        rows = [(number, *slot) for number, slot in enumerate(slots)]
        cursor.executemany("INSERT INTO slot VALUES (%s, %s, %s, %s, %s, %s)", rows)
    _run("ANALYZE slot")
    stride = PRIME // count
    parts = (f"n * {stride} + a % {stride}", "a", "b", "c")
    id_ = "'visitor-' || n" if numbered else " || ".join(map(_hex, parts))
    segment = " ".join(f"WHEN {at} THEN '{text}'" for at, text in enumerate(SEGMENTS))
    source = _numbers(count)
    for name, value in (("a", _scattered("n")), ("b", _squared("a")), ("c", _squared("b"))):
        source = f"(SELECT *, {value} AS {name} FROM {source} LIMIT {count} OFFSET 0) AS of_{name}"
    _run(
        "INSERT INTO experiments_exposure"
        " (project_id, visitor, experiment_id, variant, allocation_id, time, segment)"
        f" SELECT project_id, {id_}, experiment_id, variant, allocation_id,"
        f" day * {DAY} + a % 84000 * {SECOND}, CASE b % {len(SEGMENTS)} {segment} END"
        f" FROM {source} CROSS JOIN slot WHERE slot.id = c % {len(slots)}"
    )
    _run("DROP TABLE slot")


def add_conversions() -> None:
    """About 4% sign up. Half of those sign in, and half of these buy under their user id."""
    luck = _squared(f"({_scattered('id')})")
    _run(
        "CREATE TEMP TABLE converter AS"
        f" SELECT project_id, experiment_id, visitor, time, {luck} / 1000 AS luck,"
        f" {_hex(luck)} || '-' || id AS code FROM experiments_exposure"
        f" WHERE {luck} % 1000 < CASE variant WHEN 1 THEN 42 ELSE 38 END"
    )
    _run(
        'INSERT INTO experiments_alias (project_id, visitor, "user", root, time)'
        " SELECT project_id, visitor, 'user-' || code, 'user-' || code, time"
        " FROM converter WHERE luck % 2 = 0 ORDER BY time"
    )
    _run(
        "INSERT INTO experiments_event (project_id, visitor, goal, key, value, time)"
        f" SELECT project_id, visitor, 'signup', code, NULL, time + {60 * SECOND} AS at"
        " FROM converter UNION ALL"
        " SELECT project_id, 'user-' || code, 'purchase', code, 9.99 + luck % 199,"
        f" time + {600 * SECOND} FROM converter WHERE luck % 4 = 0 ORDER BY at"
    )


def note_all() -> None:
    """Put every row in the backlog, so that the product's own counting makes the counts."""
    arrivals = _run(
        f"SELECT project_id, experiment_id, allocation_id, time / {DAY}, variant, segment, count(*)"
        " FROM experiments_exposure GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1"
    )
    for project_id, rows in groupby(arrivals, itemgetter(0)):
        Backlog.note(project_id, [], arrivals=[row[1:] for row in rows])
    converters = _run("SELECT project_id, visitor FROM converter ORDER BY 1, experiment_id, time")
    for project_id, rows in groupby(converters, itemgetter(0)):
        Backlog.revisit(project_id, map(itemgetter(1), rows))
    _run("DROP TABLE converter")


def _run(statement: str) -> list:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def _numbers(count: int) -> str:
    if connection.vendor == "postgresql":
        return f"generate_series(0::bigint, {count - 1}) AS n"
    counting = f"SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < {count - 1}"
    return f"(WITH RECURSIVE up(n) AS ({counting}) SELECT n FROM up)"


def _hex(number: str) -> str:
    if connection.vendor == "postgresql":
        return f"lpad(to_hex({number}), 8, '0')"
    return f"printf('%08x', {number})"


def _scattered(number: str) -> str:
    return f"({number} * 1103515245 + 12345) % {PRIME}"


def _squared(number: str) -> str:
    """With `_scattered`, a hash that both databases can work out in 64 bits."""
    return f"({number} * {number} + 7654321) % {PRIME}"
