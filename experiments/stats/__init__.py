"""Liftwise's statistics: arrays in, frozen dataclasses out. docs/statistics.md has the methods.

`visitors` and `conversions` have one entry per variant, or one row per period. The control is
first. Impossible input raises a ValueError that names it.

    summarize(visitors, conversions)          means, intervals, P(best), expected loss, lift
    verdict(visitors, conversions)            what has been shown, valid at every look
    thompson_weights(visitors, conversions)   a bandit's next weights

All three also take:

    values=Values(total, squares)             a value goal or a mix; `conversions` counts the
                                              converters, and `choose_cap` gives the cap
    history=History(total, squares, products) CUPED; `Summary.cuped_gain` is the gain
    lower_is_better=True
    active=[True, False, ...]                 which variants are not retired

Around them:

    curves(summary.posterior)                 points for a chart
    verdict(..., tests=n)                     one of n segments
    verdict(..., tests=n).worse               harm to one of n guardrails
    classical_verdict, classical_sample_size  a test read once, at a planned end
    sample_ratio(visitors, weights)           the sample ratio check
    Controls, Prior                           floor, warm-up, ramp, forgetting, prior
    breaches(visitors, conversions, limit)    a constraint; pass it on as `blocked`
    graduation_candidate                      best so far, with little left to gain
    gain_over_even_split
    plan(rate, lift, daily_visitors=...)      visitors and days; fixed split or bandit
    simulate(Scenario(...), POLICIES[name])   regret and traffic over time
    thompson_draws(rates, visitors)           the Beta curves, one draw at a time
"""

from experiments.stats.bandit import thompson_weights
from experiments.stats.caps import choose_cap
from experiments.stats.controls import Controls, Prior, breaches
from experiments.stats.graduation import gain_over_even_split, graduation_candidate
from experiments.stats.mismatch import SampleRatio, sample_ratio
from experiments.stats.planner import Plan, classical_sample_size, plan
from experiments.stats.policies import POLICIES, Policy
from experiments.stats.posterior import Beta, Curves, Normal, curves
from experiments.stats.sample import History, Values
from experiments.stats.simulation import Draw, Scenario, Simulation, play, simulate, thompson_draws
from experiments.stats.summary import Summary, summarize
from experiments.stats.verdicts import State, Verdict, classical_verdict, verdict

__all__ = [
    "POLICIES",
    "Beta",
    "Controls",
    "Curves",
    "Draw",
    "History",
    "Normal",
    "Plan",
    "Policy",
    "Prior",
    "SampleRatio",
    "Scenario",
    "Simulation",
    "State",
    "Summary",
    "Values",
    "Verdict",
    "breaches",
    "choose_cap",
    "classical_sample_size",
    "classical_verdict",
    "curves",
    "gain_over_even_split",
    "graduation_candidate",
    "plan",
    "play",
    "sample_ratio",
    "simulate",
    "summarize",
    "thompson_draws",
    "thompson_weights",
    "verdict",
]
