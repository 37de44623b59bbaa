"""Bringing the database up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_MIGRATION_LOCK = 0x4C696674  # Any number that no other program on the database uses.


def migrate() -> None:
    """Set Django up and apply migrations quietly. Safe when several processes start at once."""
    django.setup()
    with _exclusively():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def require_current() -> None:
    """Set Django up, for a command that must not change the schema or work on an empty install."""
    django.setup()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise ImproperlyConfigured(
            f"The database {connection.settings_dict['NAME']} is empty or out of date. "
            "Check LIFTWISE_DATA_DIR and DATABASE_URL, or run `liftwise serve` once to migrate it."
        )


@contextmanager
def _exclusively() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with (settings.DATA_DIR / "migrate.lock").open("w") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
