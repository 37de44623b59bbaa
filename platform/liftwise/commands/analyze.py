import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

import click

from experiments.integrations.files.columns import Columns, header_names
from experiments.integrations.files.errors import FileError
from experiments.integrations.files.options import Options
from experiments.integrations.files.table import open_table

Json = dict[str, Any]
PROGRESS_SECONDS = 2


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--control", help='Default: the variant named "control", or else the first.')
@click.option("--variant", metavar="COLUMN", help="The variant's name.")
@click.option("--visitors", metavar="COLUMN", help="How many visitors, in a file of totals.")
@click.option("--visitor", metavar="COLUMN", help="The id, in a file with a row per visitor.")
@click.option("--conversions", metavar="COLUMN", help="How many converted, or whether one did.")
@click.option("--value", metavar="COLUMN", help="A visitor's value, such as revenue.")
@click.option("--day", metavar="COLUMN", help="The day or time of the exposure.")
@click.option("--experiment", metavar="COLUMN", help="The experiment, in a file of several.")
@click.option("--split", default="", help='Planned weights, such as 90/10, or "unknown".')
@click.option("--lower-is-better", is_flag=True, help="For a goal such as unsubscribes.")
@click.option("--cumulative/--daily", default=None, help="Whether days hold running totals.")
@click.option("--decimal", type=click.Choice(".,"), help="The decimal mark of values.")
@click.option("--sheet", help="Default: the first with the most usual column names.")
def command(file: Path, as_json: bool, **given: Any) -> None:
    """Report on the experiments in a CSV or xlsx FILE.

    Columns with usual names are recognised. Give "none" as a COLUMN to have none in that role.
    """
    columns = Columns(**{role: given.pop(role) for role in vars(Columns())})
    try:
        reports = _reports(file, Options(columns, **given))
    except (FileError, OSError) as error:
        raise click.ClickException(str(error)) from error
    if as_json:
        click.echo(json.dumps(reports if len(reports) > 1 else reports[0], allow_nan=False))
        return
    from experiments.integrations.files.terminal import print_report

    for report in reports:
        print_report(report)


def _reports(file: Path, options: Options) -> list[Json]:
    from experiments.integrations.files.analysis import analyse

    names = header_names(options.columns)
    with open_table(file, names, sheet=options.sheet) as table, _progress("Reading") as show:
        analysis = analyse(table, options, show)
    for note in analysis.notes:
        click.echo(note, err=True)
    reports = []
    with _progress("Computing") as show:
        for done, experiment in enumerate(analysis.experiments):
            show(done / len(analysis.experiments))
            named = {"key": experiment.key} if experiment.key else None
            reports.append(analysis.report(experiment) | {"experiment": named})
    return reports


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    """Silent for quick work. One line that changes in a terminal, and a line at a time in a log."""
    live, due = sys.stderr.isatty(), monotonic() + PROGRESS_SECONDS / 2

    def show(share: float) -> None:
        nonlocal due
        if monotonic() >= due:
            click.echo(f"{label}: {share:.0%}" + ("\r" if live else "\n"), err=True, nl=False)
            due = monotonic() + (0.1 if live else PROGRESS_SECONDS)

    try:
        yield show
    finally:
        if live:
            click.echo("\x1b[K", err=True, nl=False)
