"""From a results file to reports. Needs no Django; loads Polars, so import it only to use it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from experiments.analysis.report import Json, Tally, build_report
from experiments.integrations.files.columns import USUAL_NAMES, Columns, choose
from experiments.integrations.files.errors import FileError, counted, listed, quoted
from experiments.integrations.files.options import Options, planned_weights
from experiments.integrations.files.table import Table
from experiments.integrations.files.totals import FileExperiment, read_experiments
from experiments.stats import Values

# Days of counts that never fall: for a note, and for a refusal if they also double.
NOTED_RISING_DAYS, REFUSED_RISING_DAYS = 3, 5
RISING = "Counts that never fall were added up as daily. If they are cumulative, say so."
STRAY = " .,;:!?*_`'\""


@dataclass(frozen=True)
class Analysis:
    options: Options
    columns: Columns
    experiments: list[FileExperiment]
    """Each has its control first."""
    notes: list[str]

    def report(self, experiment: FileExperiment) -> Json:
        sums = experiment.sums
        tally = Tally(
            sums["visitors"],
            sums["conversions"],
            values=Values(sums["capped"], sums["squares"]) if self.columns.value else None,
            uncapped=sums.get("total"),
            cap=experiment.cap,
            lower_is_better=self.options.lower_is_better,
            key=self.columns.value or "conversions",
        )
        return build_report(
            experiment.variants,
            tally,
            weights=planned_weights(self.options.split, len(experiment.variants)),
            days=[day.isoformat() for day in experiment.days if isinstance(day, date)],
            conflicts=experiment.conflicts,
        )


def analyse(
    table: Table, options: Options, progress: Callable[[float], None] = lambda share: None
) -> Analysis:
    columns = choose(table, options.columns)
    table.notes.append(columns.describe())
    experiments = _comparable(read_experiments(table, columns, options.decimal, progress), table)
    if options.cumulative and not (columns.visitors and columns.day):
        raise FileError("Running totals need a visitors column and a day column.")
    if columns.visitors:
        experiments = [_daily(each, options.cumulative, table.notes) for each in experiments]
    elif columns.allows_repeat_conversions and not options.columns.visitor:
        _refuse_totals_read_as_visitors(table, columns, experiments)
    experiments = [_control_first(each, options.control) for each in experiments]
    table.notes += _lookalikes(experiments)
    table.notes.append(_describe_controls(experiments, options))
    if not options.split:
        table.notes.append("The split is taken to be even. If it was not, give the planned split.")
    return Analysis(options, columns, experiments, table.notes)


def _comparable(experiments: list[FileExperiment], table: Table) -> list[FileExperiment]:
    lone = [each.key for each in experiments if len(each.variants) < 2]
    if len(lone) == len(experiments):
        raise FileError(
            f"There is nothing to compare {quoted(experiments[0].variants[0])} with: an experiment "
            "needs two variants or more. Check the variant and experiment columns."
        )
    if lone:
        left_out = counted(len(lone), "experiment")
        table.notes.append(f"Left out {left_out} with one variant only: {listed(lone)}.")
    return [each for each in experiments if len(each.variants) > 1]


def _refuse_totals_read_as_visitors(
    table: Table, columns: Columns, experiments: list[FileExperiment]
) -> None:
    """In a file of totals, a column such as "email" names the message and not a visitor."""
    everyone = all((e.sums["conversions"] == e.sums["visitors"]).all() for e in experiments)
    if everyone and (totals := table.find(USUAL_NAMES["visitors"])):
        raise FileError(
            f"Read as one row per {quoted(columns.visitor or '')}, every visitor converted. If the "
            f"rows are totals, name {quoted(totals)} as the visitors column; if not, name the "
            "visitor column."
        )


def _daily(experiment: FileExperiment, cumulative: bool | None, notes: list[str]) -> FileExperiment:
    """Adding up running totals would count early visitors many times, and prove anything."""
    visitors = experiment.sums["visitors"]
    suspect = len(visitors) >= NOTED_RISING_DAYS and (visitors[-1] > visitors[0]).all()
    if not (cumulative or (cumulative is None and suspect)):
        return experiment
    # A day with no row for a variant leaves its totals where they were.
    days = np.arange(len(visitors))[:, None]
    latest = np.maximum.accumulate(np.where(visitors > 0, days, 0))
    running = {name: np.take_along_axis(sums, latest, 0) for name, sums in experiment.sums.items()}
    daily = {name: np.diff(sums, axis=0, prepend=0) for name, sums in running.items()}
    rising = all((steps >= 0).all() for steps in daily.values())
    if cumulative is None:
        doubled = (visitors[-1] >= 2 * visitors[0]).all()
        if rising and doubled and len(visitors) >= REFUSED_RISING_DAYS:
            raise FileError(
                f"The counts{_of(experiment)} never fall from one day to the next, so they may be "
                "running totals. Say whether they are cumulative or daily."
            )
        if rising and RISING not in notes:
            notes.append(RISING)
        return experiment
    if not rising:
        raise FileError(f"The counts{_of(experiment)} fall on some day, so are not running totals.")
    # A day's new conversions may be those of earlier days' visitors, so only the last row is sure.
    return replace(experiment, days=[], sums={name: sums[-1:] for name, sums in running.items()})


def _control_first(experiment: FileExperiment, control: str | None) -> FileExperiment:
    names = [name.casefold() for name in experiment.variants]
    wanted = (control or "control").strip().casefold()
    if wanted in names:
        first = names.index(wanted)
    elif control:
        raise FileError(
            f"No variant{_of(experiment)} is named {quoted(control)}. "
            f"There are {listed(experiment.variants)}."
        )
    else:
        like = [at for at, name in enumerate(names) if "control" in re.split(r"[\W_]+", name)]
        first = like[0] if len(like) == 1 else 0
    order = [first, *(at for at in range(len(names)) if at != first)]
    return replace(
        experiment,
        variants=[experiment.variants[at] for at in order],
        sums={name: sums[:, order] for name, sums in experiment.sums.items()},
    )


def _lookalikes(experiments: list[FileExperiment]) -> list[str]:
    """A note on the first such pair. It is no error, since headlines may differ in just this."""
    for experiment in experiments:
        spellings: dict[str, str] = {}
        for name in experiment.variants:
            if (earlier := spellings.setdefault(name.strip(STRAY).casefold(), name)) != name:
                return [
                    f"The variants {quoted(earlier)} and {quoted(name)}{_of(experiment)} differ "
                    "only in punctuation, and are counted apart. If they are one, spell them alike."
                ]
    return []


def _describe_controls(experiments: list[FileExperiment], options: Options) -> str:
    controls = {each.variants[0] for each in experiments}
    if len(controls) == 1 or options.control:
        return f"The control is {quoted(experiments[0].variants[0])}."
    return "Each experiment's control is its variant named so, or else its first."


def _of(experiment: FileExperiment) -> str:
    return f" of {quoted(experiment.key)}" if experiment.key else ""
