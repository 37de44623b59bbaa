from pathlib import Path

import click

from liftwise import schema


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write a consistent copy of everything to FILE. Safe beside running servers."""
    schema.require_current()

    from liftwise.backup import BackupError, back_up

    try:
        back_up(file)
    except BackupError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        raise click.ClickException(f"Cannot write {file}: {error.strerror}.") from error
    click.echo(
        f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds secrets: keep it safe."
    )
