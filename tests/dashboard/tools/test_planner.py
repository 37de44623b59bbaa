import pytest
from django.urls import reverse
from playwright.sync_api import expect

from experiments.stats import plan
from tests.support.axe import assert_accessible


def test_the_advice_follows_the_time_available(signed_in_page, project):
    page = signed_in_page
    page.goto(reverse("planner", args=[project.pk]) + "?daily_visitors=10000")
    result = page.locator("#result")
    expect(result).to_contain_text("A fixed split suits")
    expect(result).to_contain_text(f"{plan(0.05, 0.1, daily_visitors=10_000).visitors:,}")
    page.get_by_label("Days you can wait").fill("3")
    expect(result).to_contain_text("A bandit suits")
    assert_accessible(page)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"lift": 0}, "at least 0.1%"),
        ({"rate": 95}, "100% or more"),
        ({"rate": "nan"}, "Enter a number"),
        ({"daily_visitors": ""}, "required"),
        ({"rate": 0.001, "lift": 0.1, "daily_visitors": 1, "variants": 100}, "A bandit suits"),
        ({"lift": -99}, "A fixed split suits"),
        ({"rate": 99, "lift": 1}, "A fixed split suits"),
    ],
)
def test_extreme_input_gets_a_plain_answer(signed_in, project, query, message):
    assert message in signed_in.get(reverse("planner", args=[project.pk]), query).text
