"""Backups. A backup is one SQLite file, whichever database it came from.

It has Liftwise's own tables and record of migrations, so a later version migrates it like any
other database before restoring it.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.db.migrations.loader import MigrationLoader

from accounts.models import Organisation, User
from experiments.integrations import vault
from experiments.integrations.email.states import pause_after_restore
from experiments.models import sql
from liftwise.backup.copying import attached, copy_tables

MARK = "liftwise_backup"


class BackupError(Exception):
    pass


def back_up(path: Path) -> None:
    """A copy as of one moment, beside running servers. It appears whole or not at all."""
    if path.exists() and path.stat().st_size and _secret_in(path) is None:
        raise BackupError(f"{path} exists and is not a Liftwise backup. Choose another name.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".liftwise-") as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        if connection.vendor == "sqlite":
            sql.fetch("VACUUM INTO %s", [str(draft)])
        else:
            with attached(draft) as copy:
                call_command("migrate", database=copy, verbosity=0)
                with sql.snapshot(), transaction.atomic(copy):
                    copy_tables("default", copy)
        with closing(sqlite3.connect(draft)) as file, file:
            file.execute("PRAGMA journal_mode=DELETE")
            file.execute(f"CREATE TABLE {MARK} AS SELECT ? AS secret_key", [settings.SECRET_KEY])
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def restore(path: Path, *, replace: bool) -> None:
    """Fill this install from a backup, in one transaction."""
    secret = _secret_in(path)
    if secret is None:
        raise BackupError(f"{path} is not a Liftwise backup, or it is damaged.")
    if not replace and (User.objects.exists() or Organisation.objects.exists()):
        raise BackupError("This install has data. Use an empty one, or --replace to overwrite it.")
    with (
        tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder,
        attached(shutil.copyfile(path, Path(folder, "backup"))) as copy,
    ):
        _bring_up_to_date(copy)
        with transaction.atomic():
            copy_tables(copy, "default")
            pause_after_restore()
            if file := settings.SECRET_FILE:  # Taking over the key keeps signed links working.
                staged = Path(folder, "secret_key")
                staged.touch(0o600)
                staged.write_text(secret)
                transaction.on_commit(lambda: staged.replace(file))
            else:
                vault.rekey(secret)


def _secret_in(path: Path) -> str | None:
    """The key of the install that this backup came from, or None if it is no backup."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as file:
            return str(file.execute(f"SELECT secret_key FROM {MARK}").fetchone()[0])
    except sqlite3.Error:
        return None


def _bring_up_to_date(copy: str) -> None:
    with connections[copy].cursor() as cursor:
        if cursor.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise BackupError("The backup is damaged.")
    loader = MigrationLoader(connections[copy])
    if loader.applied_migrations.keys() - loader.graph.nodes.keys():
        raise BackupError("The backup is from a later version of Liftwise. Upgrade first.")
    call_command("migrate", database=copy, verbosity=0)
