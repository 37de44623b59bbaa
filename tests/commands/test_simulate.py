import json

import pytest
from click.testing import CliRunner

from liftwise.commands.simulate import command


def run(*options):
    return CliRunner().invoke(command, ["--runs=3", "--updates=10", *options])


def test_every_adaptive_policy_loses_less_than_an_even_split():
    even, *others = json.loads(run("--rates=5%,10%", "--visitors=1000", "--json").stdout)
    assert even["regret"][-1] == pytest.approx(10 * 500 * 0.05)
    assert len(others) == 4
    for standing in others:
        assert standing["regret"][-1] < even["regret"][-1] / 2
        assert standing["traffic_to_best"][-1] > 0.8


def test_the_plots_repeat_for_a_seed():
    assert "█" in run().stdout
    assert run().stdout == run().stdout != run("--seed=1").stdout


def test_equal_rates_lose_nothing():
    assert "0 ± 0" in run("--rates=0.1,0.1").stdout


def test_each_draw_shows_the_variant_that_drew_highest():
    draws = json.loads(run("--draws=5", "--json").stdout)
    assert [d["chosen"] for d in draws] == [d["samples"].index(max(d["samples"])) for d in draws]
    assert run("--draws=5").stdout.count(" shown, ") == 5


@pytest.mark.parametrize("option", ["--rates=5,6", "--rates=0.1", "--rates=nan,0", "--runs=99999"])
def test_bad_options_are_refused_by_name(option):
    result = run(option)
    assert result.exit_code == 2
    assert option.split("=")[0] in result.stderr
