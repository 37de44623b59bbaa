"""Reading and writing many raw rows in one statement, on either database.

The rows travel as one JSON parameter. The ORM would spend longer on each row than the database.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import msgspec
from django.db import connection, transaction
from django.db.models import Model, Q, QuerySet, Subquery, Value
from django.db.models.expressions import RawSQL
from django.db.models.lookups import IsNull

_encode = msgspec.json.Encoder().encode


def fetch(sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()  # type: ignore[no-any-return]


def lookup(model: type[Model], columns: str, where: str, keys: Collection[Any]) -> list[Any]:
    """The rows of `model`, called `t`, for which `where` holds with any of `keys` as `k.value`.

    `where` is SQL written here, never users' text. The join order is forced, so that each key is
    one probe of an index whatever the planner believes about the table.
    """
    if not keys:
        return []
    table = model._meta.db_table
    if connection.vendor == "postgresql":
        inner = f"SELECT {columns} FROM {table} t WHERE {where} OFFSET 0"
        sql = f"SELECT r.* FROM json_array_elements_text(%s::json) k, LATERAL ({inner}) r"
    else:
        sql = f"SELECT {columns} FROM json_each(%s) k CROSS JOIN {table} t WHERE {where}"
    return fetch(sql, [_encode(list(keys)).decode()])


def of_visitors(
    model: type[Model],
    fields: Sequence[str],
    project_id: int,
    ids: Collection[str],
    only: str = "true",
) -> list[Any]:
    """These fields of the project's rows under any of `ids`. `only` is as `where` in `lookup`."""
    where = f"t.project_id = {project_id:d} AND t.visitor = k.value AND {only}"
    return lookup(model, ", ".join(f't."{name}"' for name in fields), where, ids)


def having_rows(model: type[Model], project_id: int, ids: Collection[str]) -> set[str]:
    where = f"t.project_id = {project_id:d} AND t.visitor = k.value"
    return {id_ for (id_,) in lookup(model, "DISTINCT t.visitor", where, ids)}


def matching(
    model: type[Model], keys: tuple[str, ...], values: tuple[str, ...], rows: Collection[Any]
) -> list[Any]:
    """The `keys` then `values` of the stored rows whose keys are among `rows`."""
    items = _items(model, keys, "k.value")
    where = " AND ".join(f't."{name}" = {item}' for name, item in zip(keys, items, strict=True))
    return lookup(model, ", ".join(f't."{name}"' for name in keys + values), where, rows)


def insert(
    model: type[Model], fields: tuple[str, ...], rows: Sequence[Any], conflict: str = ""
) -> None:
    """Insert `rows`, which encode as arrays. `conflict` is an ON CONFLICT clause, if any."""
    if rows:
        with connection.cursor() as cursor:
            sql = _insert_sql(model, fields, connection.vendor)
            cursor.execute(f"{sql} {conflict}", [_encode(rows).decode()])


def upsert(
    model: type[Model],
    keys: tuple[str, ...],
    values: tuple[str, ...],
    rows: Sequence[Sequence[Any]],
) -> None:
    """Insert rows of `keys` then `values`, replacing the values where the keys exist."""
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in values)
    conflict = f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {updates}"
    insert(model, keys + values, rows, conflict)


def among(ids: Collection[int]) -> RawSQL:
    """The right side of `pk__in`, for any number of ids."""
    if connection.vendor == "postgresql":
        sql = "SELECT value::bigint FROM json_array_elements_text(%s::json)"
    else:
        sql = "SELECT value FROM json_each(%s)"
    return RawSQL(sql, [_encode(ids).decode()])


def probe(rows: QuerySet[Any]) -> Q:
    """As Exists, which PostgreSQL may turn into a scan that each page of a walk then repeats."""
    return Q(IsNull(Subquery(rows.values(found=Value(1))[:1]), False))


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as of one moment, without holding up its writers."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


@lru_cache
def _insert_sql(model: type[Model], fields: tuple[str, ...], vendor: str) -> str:
    names = ", ".join(f'"{name}"' for name in fields)
    values = ", ".join(_items(model, fields, "value"))
    if vendor == "postgresql":
        source = "jsonb_array_elements(%s::jsonb)"
    else:
        source = "json_each(%s) WHERE true"  # Without a WHERE, SQLite reads ON as a join's.
    return f"INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM {source}"


def _items(model: type[Model], fields: tuple[str, ...], array: str) -> list[str]:
    """SQL for each item of a JSON array that holds values of these fields."""
    if connection.vendor == "postgresql":
        stored: Sequence[Any] = model._meta.concrete_fields
        types = {field.attname: field.cast_db_type(connection) for field in stored}
        return [f"({array}::jsonb ->> {at})::{types[name]}" for at, name in enumerate(fields)]
    return [f"json_extract({array}, '$[{at}]')" for at in range(len(fields))]
