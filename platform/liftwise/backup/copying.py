"""Copies every table from one database to another with the same schema, in flat memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, models

from accounts.models.cache import CacheEntry
from experiments.models import Lease

PASSING = (CacheEntry, Lease)  # These describe running processes, not data.
# Fields that both drivers take just as the ORM reads them.
_PLAIN = (models.IntegerField, models.FloatField, models.CharField, models.BooleanField)
_BATCH = 5_000


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """The alias of a connection to a scratch SQLite file."""
    alias = "backup"
    options = {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-65536"}
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    connections.settings[alias] = connections.configure_settings({"default": file})["default"]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy_tables(source: str, target: str) -> None:
    """Replace what `target` holds. Call it inside a transaction there."""
    every = [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]
    database = connections[target]
    tables = [model._meta.db_table for model in every]
    database.ops.execute_sql_flush(database.ops.sql_flush(no_style(), tables))
    for model in every:
        if model not in PASSING:
            _write(target, model, _rows(source, target, model))
            if isinstance(model._meta.pk, models.AutoField):
                _continue_ids(source, target, model)


def _rows(source: str, target: str, model: type[models.Model]) -> Iterator[Sequence[Any]]:
    fields = model._meta.concrete_fields
    rows = model._base_manager.using(source).order_by().values_list(*(f.attname for f in fields))
    database = connections[target]
    special = [
        (at, f) for at, f in enumerate(fields) if not isinstance(f, _PLAIN) and not f.is_relation
    ]
    for stored in rows.iterator(_BATCH):
        row = list(stored)
        for at, field in special:
            row[at] = field.get_db_prep_save(row[at], database)
        yield row


def _write(target: str, model: type[models.Model], rows: Iterator[Sequence[Any]]) -> None:
    columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
    table = f"{model._meta.db_table} ({', '.join(columns)})"
    with connections[target].cursor() as cursor:
        if connections[target].vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns))
            while batch := list(islice(rows, _BATCH)):
                cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", batch)


def _continue_ids(source: str, target: str, model: type[models.Model]) -> None:
    """No id is used again, not even a deleted project's, whose raw rows may still be there."""
    table, serial = model._meta.db_table, "pg_get_serial_sequence(%s, %s)"
    column = [table, model._meta.pk.column]
    with connections[source].cursor() as cursor:
        if connections[source].vendor == "postgresql":
            cursor.execute(f"SELECT pg_sequence_last_value({serial}::regclass)", column)
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        last = cursor.fetchone()[0] or 0
    with connections[target].cursor() as cursor:
        if connections[target].vendor == "postgresql":
            cursor.execute(f"SELECT setval({serial}, %s, %s)", [*column, max(last, 1), last > 0])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
