import click

from liftwise import schema


@click.command("recount")
@click.option("--check", is_flag=True, help="Only compare, and exit with 1 on a difference.")
def command(check: bool) -> None:
    """Rebuild the counts from the raw rows. Safe beside running servers."""
    schema.require_current()

    from accounts.models import Project
    from experiments.analysis import counting

    exposures, differing = 0, 0
    for project in Project.objects.order_by("id"):
        found = (counting.audit if check else counting.repair)(project.pk)
        exposures += found.exposures
        if not found.clean:
            differing += 1
            click.echo(
                f"Project {project.pk} ({project}): {found.wrong_counts:,} counts and "
                f"{len(found.wrong_visitors):,} visitors' outcomes "
                + ("differ from the raw rows." if check else "were mended.")
            )
    if check and differing:
        raise click.ClickException("Run `liftwise recount` to mend the counts.")
    click.echo(f"The counts equal a recount of {exposures:,} exposures.")
