import pytest

from accounts.models import ApiKey


def totals(*rows):
    names = ("key", "visitors", "conversions", "weight")
    return {"variants": [dict(zip(names, row, strict=False)) for row in rows]}


def sample_ratio_is_ok(report):
    return next(check["ok"] for check in report["health"] if check["check"] == "sample_ratio")


def test_the_calculator_gives_the_reference_values_to_a_read_only_key(api_with, project):
    reader = api_with(ApiKey.issue(project, "Reports", can_write=False))

    report = reader.post("calculator", totals(("a", 800, 40), ("b", 800, 56))).json()

    b = report["variants"][1]  # The expected values are from SciPy's adaptive quadrature.
    assert b["prob_beats_control"] == pytest.approx(0.953365, abs=1e-5)
    assert b["lift_interval"] == pytest.approx([-0.05386, 1.07135], abs=1e-4)
    assert (report["verdict"]["state"], report["verdict"]["winner"]) == ("collecting", None)


def test_lower_can_be_better(api):
    body = totals(("a", 9000, 900), ("b", 9000, 450)) | {"lower_is_better": True}

    assert api.post("calculator", body).json()["verdict"]["winner"] == "b"


def test_the_split_is_checked_against_the_weights(api):
    even = api.post("calculator", totals(("a", 9000, 450), ("b", 1000, 50)))
    planned = api.post("calculator", totals(("a", 9000, 450, 9), ("b", 1000, 50, 1)))

    assert not sample_ratio_is_ok(even.json())
    assert sample_ratio_is_ok(planned.json())


def test_no_data_gives_no_numbers_and_no_winner(api):
    report = api.post("calculator", totals(("a", 0, 0), ("b", 0, 0))).json()

    assert [variant["rate"] for variant in report["variants"]] == [None, None]
    assert report["verdict"]["winner"] is None


@pytest.mark.parametrize(
    ("row", "field"),
    [
        (("b", 8, 10), "variants[1].conversions"),
        (("b", -1, 0), "variants[1].visitors"),
        (("b", 8.5, 0), "variants[1].visitors"),
        (("a", 8, 1), "variants[1].key"),
    ],
)
def test_an_impossible_row_is_named(api, refusal, row, field):
    assert refusal(api.post("calculator", totals(("a", 8, 1), row)))[:2] == (400, field)


def test_a_smaller_lift_takes_longer(api):
    large, small = (
        api.post("planner", {"rate": 0.05, "lift": lift, "daily_visitors": 2000}).json()
        for lift in (0.2, 0.02)
    )

    assert large["days"] < small["days"]
    assert (large["bandit_suits"], small["bandit_suits"]) == (False, True)


@pytest.mark.parametrize("lift", [0, 1.5])
def test_an_impossible_lift_is_named(api, refusal, lift):
    response = api.post("planner", {"rate": 0.5, "lift": lift, "daily_visitors": 2000})

    assert refusal(response)[:2] == (400, "lift")
