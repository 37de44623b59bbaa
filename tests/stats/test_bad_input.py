import numpy as np
import pytest

from experiments.stats import (
    Controls,
    Prior,
    Scenario,
    Values,
    choose_cap,
    plan,
    sample_ratio,
    summarize,
    thompson_weights,
    verdict,
)

COUNTS = [500, 500], [20, 30]


@pytest.mark.parametrize("function", [summarize, thompson_weights, verdict])
@pytest.mark.parametrize(
    ("visitors", "conversions", "message"),
    [
        ([9, 8], [1, 10], r"conversions exceed visitors \(variant 2\)"),
        ([[9, 9], [8, 9]], [[1, 1], [10, 1]], "variant 1 of period 2"),
        ([9, -1], [1, 0], "visitors must not be negative"),
        ([9, 9], [1, np.nan], "conversions must be finite"),
        ([9, 1e300], [1, 1], "visitors is too large"),
        ([9, 9], [1, 1, 1], "conversions has shape"),
        ([9], [1], "2 or more variants"),
        ([[9, 9], [9]], [1, 1], "rows of equal length"),
        (["many", 9], [1, 1], "visitors must be numbers"),
    ],
)
def test_impossible_counts_are_named(function, visitors, conversions, message):
    with pytest.raises(ValueError, match=message):
        function(visitors, conversions)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Controls(floor=0.4).floors([True] * 3), "floor adds up to 120"),
        (lambda: Controls(floor=-0.1), "floor"),
        (lambda: Controls(ramp=0), "ramp"),
        (lambda: Controls(half_life=0), "half_life"),
        (lambda: Prior(0.05, visitors=0), "prior.visitors must be positive"),
        (lambda: thompson_weights(*COUNTS, controls=Controls(prior=Prior(2, 9))), "prior.mean"),
        (lambda: thompson_weights(*COUNTS, controls=Controls(ramp=0.1)), "previous"),
        (lambda: thompson_weights(*COUNTS, controls=Controls(half_life=1)), "ages"),
        (lambda: thompson_weights(*COUNTS, active=[0, 0]), "active"),
        (lambda: summarize(*COUNTS, values=Values([900, 900], [5, 5])), "squares is too small"),
        (lambda: verdict(*COUNTS, alpha=5), "alpha"),
        (lambda: sample_ratio([5, 5], [0, 0]), "weights"),
        (lambda: choose_cap([1, np.inf]), "finite"),
        (lambda: plan(0.9, 0.5, daily_visitors=10), "rate after the lift"),
        (lambda: plan(0.1, 0, daily_visitors=10), "lift"),
        (lambda: Scenario([0.5, 1.5], 10), "rates"),
    ],
)
def test_impossible_settings_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
