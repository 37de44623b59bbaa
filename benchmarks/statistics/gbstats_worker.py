"""Runs in gbstats' environment. A variant is [visitors, total], and squares for a value."""

import json
import statistics
import sys
import time

from gbstats.bayesian.tests import EffectBayesianABTest
from gbstats.frequentist.tests import SequentialTwoSidedTTest
from gbstats.models.statistics import ProportionStatistic, SampleMeanStatistic


def statistic(visitors, total, squares=None):
    if squares is None:
        return ProportionStatistic(n=int(visitors), sum=total)
    return SampleMeanStatistic(n=int(visitors), sum=total, sum_squares=squares)


def first_verdict(looks):
    for index, (control, other) in enumerate(looks):
        test = SequentialTwoSidedTTest(statistic(*control), statistic(*other))
        if test.stat_a.variance > 0 and test.stat_b.variance > 0 and test.p_value < 0.05:
            return index, 1 if test.point_estimate > 0 else -1
    return None


def first_verdicts(series):
    return [first_verdict(looks) for looks in series]


def report_seconds(variants, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        control, *others = (statistic(*variant) for variant in variants)
        for other in others:
            EffectBayesianABTest(control, other).compute_result()
            SequentialTwoSidedTTest(control, other).compute_result()
        times.append(time.process_time() - start)
    return statistics.median(times)


if __name__ == "__main__":
    function, arguments = json.load(sys.stdin)
    json.dump(globals()[function](*arguments), sys.stdout)
