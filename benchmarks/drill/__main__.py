import click

from benchmarks.drill import faults, strain
from benchmarks.drill.rig import Rig
from benchmarks.drill.run import EMBEDDED, SCALED_OUT, drill
from benchmarks.drill.traffic import DrillFailure

SIZES = {"embedded": EMBEDDED, "scaled-out": SCALED_OUT}


@click.command()
@click.option("--size", type=click.Choice(list(SIZES)), help="Only this one.")
@click.option("--short", is_flag=True, help="Fewer repeats, as in the tests.")
@click.option("--soak", "minutes", type=click.FloatRange(0.5, 600), help="Only a soak, in minutes.")
@click.option("--hasty", is_flag=True, help="Kill a server that answers before it commits. Fails.")
def main(size: str | None, short: bool, minutes: float | None, hasty: bool) -> None:
    """Cause each fault under load, and compare what was acknowledged with what is stored."""

    def soak(rig: Rig, short: bool) -> str:
        return strain.soak(rig, minutes or 0)

    click.echo("| Size | Fault | Seen |\n|---|---|---|")
    for name in [size] if size else SIZES:
        plan = [soak] if minutes else [faults.kill_servers] if hasty else SIZES[name]
        try:
            for fault, seen in drill(Rig(name == "scaled-out", hasty=hasty), plan, short=short):
                click.echo(f"| {name} | {fault} | {seen} |")
        except (DrillFailure, TimeoutError) as failure:
            raise click.ClickException(f"The drill failed, {name}. {failure}") from failure


main()
