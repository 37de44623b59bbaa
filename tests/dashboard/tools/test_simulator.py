import pytest
from django.urls import reverse
from playwright.sync_api import expect

from experiments.stats import POLICIES, thompson_draws
from tests.support.axe import assert_accessible


def test_it_plots_every_policy_and_steps_through_draws_by_keyboard(signed_in_page, project):
    page = signed_in_page
    page.goto(reverse("simulator", args=[project.pk]) + "?runs=2&updates=10")
    page.get_by_label("True conversion rates").fill("5%, 10%")
    page.keyboard.press("Enter")
    # Half of 20,000 visitors each lose 5 points.
    expect(page.get_by_role("row", name="Even split")).to_contain_text("500")
    expect(page.get_by_role("figure")).to_have_count(1 + len(POLICIES))
    assert_accessible(page)

    page.get_by_role("link", name="Step through").press("Enter")
    page.get_by_role("link", name="Next visitor").focus()
    for step in (2, 3):
        page.keyboard.press("Enter")
        draw = thompson_draws([0.2, 0.35, 0.25], step, seed=1)[-1]
        expect(page.locator("#result")).to_contain_text(f"Visitor {step} sees {'ABC'[draw.chosen]}")
        expect(page.get_by_role("row", name="Shown")).to_contain_text(f"{draw.samples.max():.1%}")
        expect(page.get_by_role("link", name="Next visitor")).to_be_focused()
    assert_accessible(page)


@pytest.mark.parametrize(
    ("name", "query", "message"),
    [
        ("simulator", {"runs": 500, "updates": 200}, "the limit is 15 runs"),
        ("simulator", {"rates": "5"}, "Give 2 to 8 rates"),
        ("simulator", {"rates": "5, 101"}, "less than or equal to 100"),
        ("simulator", {"rates": "0, 0", "runs": 1, "visitors": 1}, "Regret"),
        ("simulator", {"rates": "100, 0", "runs": 1, "delay": 200}, "Regret"),
        ("draws", {"step": 10_001}, "less than or equal to 10000"),
        ("draws", {"rates": "0, 100", "step": 10_000}, "Visitor 10,000 sees B"),
    ],
)
def test_extreme_input_gets_a_plain_answer(signed_in, project, name, query, message):
    assert message in signed_in.get(reverse(name, args=[project.pk]), query).text
