from dataclasses import asdict
from string import ascii_uppercase

import click
import msgspec
import numpy as np
from rich.console import Console
from rich.table import Column, Table

from experiments.stats import Draw, Scenario, thompson_draws
from experiments.stats.race import Standing, race
from experiments.stats.sample import Floats

BARS = " ▁▂▃▄▅▆▇█"
PLOT_WIDTH = 16
CURVE_WIDTH = 40
MAX_WORK = 500_000


def _rates(context: click.Context, option: click.Parameter, text: str) -> list[float]:
    try:
        rates = [
            float(part.removesuffix("%")) / (100 if part.endswith("%") else 1)
            for part in text.replace(",", " ").split()
        ]
    except ValueError:
        rates = []
    if not (2 <= len(rates) <= len(ascii_uppercase) and all(0 <= rate <= 1 for rate in rates)):
        raise click.BadParameter("Give 2 to 26 rates from 0 to 1, such as 0.05,0.06 or 5%,6%.")
    return rates


@click.command(context_settings={"show_default": True})
@click.option("--rates", default="5%,6%,4.5%", callback=_rates, help="The true conversion rates.")
@click.option("--visitors", default=2_000, type=click.IntRange(1, 10**6), help="Per update.")
@click.option("--updates", default=56, type=click.IntRange(1, 1_000), help="Changes of weights.")
@click.option("--delay", default=0, type=click.IntRange(0, 1_000), help="Mean updates to convert.")
@click.option("--runs", default=50, type=click.IntRange(1), help="Runs to average.")
@click.option("--seed", default=0, type=click.IntRange(0))
@click.option("--draws", type=click.IntRange(1, 10_000), help="Show this many draws, one by one.")
@click.option("--json", "as_json", is_flag=True, help="Print every number, as JSON.")
def command(
    rates: list[float],
    visitors: int,
    updates: int,
    delay: int,
    runs: int,
    seed: int,
    draws: int | None,
    as_json: bool,
) -> None:
    """Compare allocation policies on simulated visitors."""
    if runs * updates > MAX_WORK:
        raise click.UsageError(f"--runs times --updates can be at most {MAX_WORK:,}.")
    if draws:
        steps = thompson_draws(rates, draws, seed=seed)
        _print_json(steps) if as_json else _print_draws(steps)
        return
    standings = race(Scenario(rates, visitors, updates, delay=delay), runs=runs, seed=seed)
    if as_json:
        _print_json(standings)
    else:
        _print_standings(standings, f"Simulated: {visitors * updates:,} visitors, {runs:,} runs")


def _print_json(items: list[Standing] | list[Draw]) -> None:
    click.echo(msgspec.json.encode([asdict(item) for item in items], enc_hook=np.ndarray.tolist))


def _print_standings(standings: list[Standing], title: str) -> None:
    table = Table(
        "Policy",
        Column("Conversions lost", justify="right"),
        Column("Regret over time", min_width=PLOT_WIDTH),
        Column("Traffic to the best", min_width=PLOT_WIDTH + 5),
        title=title,
        box=None,
    )
    worst = max(standing.regret[-1] for standing in standings)
    for standing in standings:
        at = np.linspace(0, len(standing.regret) - 1, PLOT_WIDTH).round().astype(int)
        error = "" if standing.regret_error is None else f" ± {standing.regret_error:,.0f}"
        table.add_row(
            standing.policy,
            f"{standing.regret[-1]:,.0f}{error}",
            _plot(standing.regret[at], worst),
            f"{_plot(standing.traffic_to_best[at], 1)} {standing.traffic_to_best[-1]:4.0%}",
        )
    Console().print(table)


def _print_draws(draws: list[Draw]) -> None:
    grid = (np.arange(CURVE_WIDTH) + 0.5) / CURVE_WIDTH
    for number, draw in enumerate(draws, start=1):
        click.echo(f"Visitor {number}".ljust(23) + "0%".ljust(CURVE_WIDTH - 4) + "100%")
        outcome = " shown, converted" if draw.converted else " shown, did not convert"
        for at, density in enumerate(draw.posterior.density(grid)):
            shape = f"Beta({draw.posterior.a[at]:.0f}, {draw.posterior.b[at]:.0f})"
            click.echo(
                f"  {ascii_uppercase[at]} {shape:<18} {_plot(density, density.max())} "
                f"drew {draw.samples[at]:6.1%}{outcome if at == draw.chosen else ''}"
            )


def _plot(values: Floats, top: float) -> str:
    return "".join(BARS[round(value / (top or 1) * (len(BARS) - 1))] for value in values)
