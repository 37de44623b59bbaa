import pytest

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from experiments.lifecycle.follow_up import follow_up
from tests.support.reports import column
from tests.support.traffic import feed


def test_the_bandit_leaves_out_losers_and_starts_from_what_was_learned(make_experiment):
    test = make_experiment(variants=["a", "b", {"key": "c", "payload": {"price": 9}}])
    feed(test, [1000] * 3, [100, 30, 125])
    lifecycle.finish(test, by="tests")
    bandit = follow_up(test, by="tests")
    assert (bandit.key, bandit.mode, bandit.status) == ("headline-bandit", "thompson", "draft")
    assert list(bandit.variants.values_list("key", "payload")) == [("a", None), ("c", {"price": 9})]
    lifecycle.start(bandit, by="tests")
    report = refresh(bandit)
    assert report["visitors"] == 0
    assert column(report, "weight")[1] > 0.7


@pytest.mark.parametrize(
    ("visitors", "conversions", "finish", "cause"),
    [
        ([500, 500], [50, 50], False, "Finish the experiment first"),
        ([1000, 1000], [100, 20], True, "Fewer than two"),
        ([700, 300], [70, 30], True, "health check"),
    ],
)
def test_is_refused_with_the_cause(make_experiment, visitors, conversions, finish, cause):
    test = make_experiment()
    feed(test, visitors, conversions)
    if finish:
        lifecycle.finish(test, by="tests")
    with pytest.raises(lifecycle.StateError, match=cause):
        follow_up(test, by="tests")
