import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.support.axe import assert_accessible


@pytest.fixture
def calculate(signed_in, project):
    return lambda **query: signed_in.get(reverse("calculator", args=[project.pk]), query)


def test_it_recalculates_as_one_types_and_keeps_the_focus(signed_in_page, project):
    page = signed_in_page
    page.goto(reverse("calculator", args=[project.pk]))
    result, field = page.locator("#result"), page.get_by_label("Conversions, row 2")
    expect(result).to_contain_text("+39.0%")
    field.press("End")
    field.press_sequentially("00")
    expect(result).to_contain_text("Row 2: 5,600 conversions of 800 visitors")
    expect(field).to_be_focused()
    field.fill("120")
    expect(page.get_by_role("status").filter(has_text="“B”")).to_contain_text("roll it out")

    page.get_by_role("button", name="Add a variant").press("Enter")
    expect(page.get_by_label("Visitors, row 3")).to_be_focused()
    for key in [*"800", "Tab", *"32"]:
        page.keyboard.press(key)
    expect(result).to_contain_text("4.11%")
    page.reload()
    expect(result).to_contain_text("4.11%")
    assert_accessible(page)


def test_it_gives_the_reference_numbers_for_pasted_counts(calculate):
    response = calculate(visitors=["1,000", "10 000", "100.000"], conversions=[30, 300, "3,000"])
    found = [variant["prob_best"] for variant in response.context["report"]["variants"]]
    assert found == pytest.approx([0.491359, 0.282314, 0.226326], abs=1e-5)  # SciPy's quadrature.


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"visitors": [0, 0], "conversions": [0, 0]}, "No data yet"),
        ({"visitors": [9], "conversions": [1]}, "No data yet"),
        ({"visitors": [100, 100], "conversions": [0, 5]}, "5.88%"),
        ({"visitors": [9, "x"], "conversions": [1, 1]}, "Row 2: You entered “x”"),
        ({"visitors": [9, 9], "conversions": [1, 1], "name": ["a", "a"]}, "a name of its own"),
        ({"visitors": [9, 9], "conversions": [1, 1], "split": "1"}, "needs 2 weights"),
        ({"visitors": [9, 9], "conversions": [1, 1], "name": ["<i>"]}, "&lt;i&gt;"),
    ],
)
def test_odd_input_gets_a_plain_answer(calculate, query, message):
    assert message in calculate(**query).text


def test_a_planned_split_is_checked_against(calculate):
    counts = {"visitors": [9000, 1000], "conversions": [450, 50]}
    assert not calculate(**counts).context["report"]["health"][0]["ok"]
    assert calculate(**counts, split="90/10").context["report"]["health"][0]["ok"]
