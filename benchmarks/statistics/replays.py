"""Real experiments: Upworthy's for the sample ratio, and ASOS's for the verdict."""

import numpy as np

from benchmarks.statistics.data import grouped, upworthy
from benchmarks.statistics.false_winners import first_verdict
from benchmarks.statistics.growthbook import gbstats
from benchmarks.statistics.tables import share, table
from experiments.stats import Values, sample_ratio

CONVERSION_METRIC = "1"


def flagged(in_fault):
    return [
        not sample_ratio(test.impressions).ok for test in upworthy() if test.in_fault == in_fault
    ]


def sample_ratio_table(seed):
    groups = {"inside the fault's window": flagged(True), "outside it": flagged(False)}
    rows = [[name, len(flags), sum(flags), share(flags)] for name, flags in groups.items()]
    return table(["Upworthy tests", "Tests", "Flagged", "Share"], rows)


def asos_series():
    """Per treatment and metric: the looks that can be tested, and how many cannot.

    A look is [visitors, total, squares] for each side; a rate has no squares. A look at a value
    with no variance is skipped, since any guess at it would change the error rate.
    """
    for rows in grouped("asos.csv", "experiment_id", "variant_id", "metric_id"):
        looks = [[_side(row, side) for side in "ct"] for row in rows]
        usable = [look for look in looks if all(look)]
        yield usable, len(looks) - len(usable)


def _side(row, side):
    count, mean, variance = (row[f"{name}_{side}"] for name in ("count", "mean", "variance"))
    if not (float(count) and mean):
        return None
    visitors, total = float(count), float(count) * float(mean)
    if row["metric_id"] == CONVERSION_METRIC:
        return [visitors, total]
    return [visitors, total, visitors * float(variance) + total * float(mean)] if variance else None


def as_arguments(look):
    visitors, total, *squares = np.array(look).T
    if not squares:
        return {"visitors": visitors, "conversions": total}
    # The file has no count of converters, but it is at least total² / squares.
    converters = np.minimum(total**2 / np.maximum(squares[0], 1), visitors)
    return {"visitors": visitors, "conversions": converters, "values": Values(total, squares[0])}


def asos_table(seed):
    series, skipped = zip(*asos_series(), strict=True)
    ours = [first_verdict(map(as_arguments, looks)) for looks in series]
    theirs = gbstats("first_verdicts", series)
    results = list(zip(series, ours, theirs, strict=True))
    both = [(looks, a, b) for looks, a, b in results if a and b]
    ratios = np.array([_visitors(looks[a[0]]) / _visitors(looks[b[0]]) for looks, a, b in both])
    rows = [
        ["Series (treatment and metric)", len(series)],
        ["Looks skipped for a missing variance or no visitors", sum(skipped)],
        ["Series with no usable look", sum(not looks for looks in series)],
        ["A verdict from both", len(both)],
        ["Of those, in opposite directions", sum(a[1] != b[1] for _, a, b in both)],
        ["From Liftwise alone", sum(bool(a and not b) for _, a, b in results)],
        ["From gbstats alone", sum(bool(b and not a) for _, a, b in results)],
        [
            "Liftwise sooner / at the same look / later",
            f"{(ratios < 1).sum()} / {(ratios == 1).sum()} / {(ratios > 1).sum()}",
        ],
        ["Visitors, Liftwise / gbstats, geometric mean", f"{np.exp(np.log(ratios).mean()):.2f}"],
    ]
    return table(["ASOS, look by look", "Result"], rows)


def _visitors(look):
    return look[0][0] + look[1][0]
