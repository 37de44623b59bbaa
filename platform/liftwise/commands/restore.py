from pathlib import Path

import click
from django.db import DatabaseError

from liftwise import schema


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite all the data that this install has.")
def command(file: Path, replace: bool) -> None:
    """Fill an empty install from the backup FILE. Stop its servers first."""
    schema.migrate()

    from liftwise.backup import BackupError, restore

    try:
        restore(file, replace=replace)
    except (BackupError, DatabaseError, OSError) as error:
        raise click.ClickException(f"Nothing was restored. {error}") from error
    click.echo(f"Restored {file}.")
