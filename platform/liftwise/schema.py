"""Bringing the database up to date."""

from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection

_MIGRATION_LOCK = 0x4C696674  # Any number that no other program on the database uses.


def migrate() -> None:
    """Set Django up and apply migrations quietly. Safe when several processes start at once."""
    django.setup()
    with _exclusively():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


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
