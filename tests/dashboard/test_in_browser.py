"""The dashboard's pages in Chromium. tests/test_new_user.py has the whole journey."""

import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from experiments import lifecycle
from experiments.analysis.refresh import refresh
from tests.support.axe import assert_accessible
from tests.support.browser import PHONE
from tests.support.pages import url_of
from tests.support.traffic import feed

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def page(signed_in_page):
    """Fails the test on a script error, a dialog, or a breach of the content security policy."""
    trouble = []
    signed_in_page.on("pageerror", lambda error: trouble.append(str(error)))
    signed_in_page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    signed_in_page.on("console", lambda m: "Security Policy" in m.text and trouble.append(m.text))
    yield signed_in_page
    assert not trouble


def press(page, name):
    named = {"name": name, "exact": True}
    page.get_by_role("button", **named).or_(page.get_by_role("link", **named)).last.click()


def tab_to(page, target):
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def test_nine_oclock_is_the_projects_even_from_tokyo(page, server, new_page, make_experiment):
    draft, year = make_experiment(start=False), timezone.now().year + 1
    tokyo = new_page(timezone_id="Asia/Tokyo", storage_state=page.context.storage_state())
    tokyo.goto(server.url + url_of("experiment-audience", draft))
    tokyo.get_by_label("Start (UTC)").fill(f"{year}-06-01T09:00")
    press(tokyo, "Save")
    expect(tokyo.get_by_text(f"Starts 1 Jun {year}, 09:00 UTC")).to_be_visible()
    expect(tokyo.get_by_label("Start (UTC)")).to_have_value(f"{year}-06-01T09:00")
    draft.refresh_from_db()
    assert draft.starts_at == datetime(year, 6, 1, 9, tzinfo=UTC)


def test_rules_are_added_tested_and_removed_by_keyboard(page, make_experiment):
    rule = {"attribute": "url", "operator": "is", "values": ["/old"]}
    draft = make_experiment(start=False, assigned_by="browser", targeting=[rule])
    page.goto(url_of("experiment-audience", draft))
    for button in ("Remove", "Add a rule"):
        tab_to(page, page.get_by_role("button", name=button))
        page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("textbox", name="Any of these"))
    page.keyboard.type("/blog/*")
    tab_to(page, page.get_by_label("Address to test"))
    page.keyboard.type("example.com/blog/hello\n")
    expect(page.get_by_text("Yes, it runs on this page.")).to_be_visible()
    tab_to(page, page.get_by_role("button", name="Save"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    draft.refresh_from_db()
    assert draft.targeting == [rule | {"values": ["/blog/*"]}]


def test_menus_fit_a_phone_and_work_by_keyboard(page, make_experiment):
    page.set_viewport_size(PHONE)
    page.goto(url_of("experiment-notes", make_experiment(start=False)))
    duplicate = page.get_by_role("button", name="Duplicate")
    tab_to(page, page.locator("summary", has_text="More"))
    page.keyboard.press("Enter")
    tab_to(page, duplicate)
    expect(duplicate).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(duplicate).to_be_hidden()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("Headline (copy)")


def test_settings_show_only_the_chosen_method_and_size_it_as_one_types(page, make_experiment):
    page.goto(url_of("experiment-edit", make_experiment(start=False)))
    page.get_by_label("Thompson bandit").check()
    expect(page.get_by_label("Graduate automatically")).to_be_visible()
    page.get_by_label("Classical test").check()
    expect(page.get_by_label("Graduate automatically")).to_be_hidden()
    page.get_by_label("Conversion rate today").fill("5")
    page.get_by_label("Smallest lift to detect").fill("10")
    expect(page.locator("#sample-size")).to_contain_text(re.compile(r"62,\d{3} visitors"))
    press(page, "Save")
    press(page, "Launch")
    page.get_by_label("Visitors a day").fill("10000")
    press(page, "Estimate")
    expect(page.get_by_text("It takes about 7 days")).to_be_visible()


def test_a_refusal_in_a_folded_field_is_unfolded_and_focused(page, make_experiment):
    page.goto(url_of("variant", make_experiment(start=False, assigned_by="browser"), "b"))
    page.get_by_text("Redirect", exact=True).click()
    page.get_by_label("Send visitors to another page").fill("not a page")
    press(page, "Save")
    expect(page.get_by_text("Enter a full address")).to_be_visible()
    expect(page.get_by_label("Send visitors to another page")).to_be_focused()
    assert_accessible(page)


def check_pages(page, root, paths):
    for path in paths.split():
        assert page.goto(root + path).status == 200
        page.evaluate("document.querySelectorAll('.fold').forEach((fold) => (fold.open = true))")
        assert_accessible(page)
        assert not page.locator("main img").count()


def test_a_new_projects_pages_are_accessible(page, project):
    paths = "experiments/ experiments/_new/ goals/ events/ holdout/ install/"
    check_pages(page, f"/p/{project.pk}/", paths)


def test_a_busy_projects_pages_are_accessible_and_keep_text_as_text(page, project, make_experiment):
    lifecycle.save_goal(project, by="", key="signup", name=HOSTILE)
    lifecycle.save_goal(project, by="", key="score", kind="mix", parts={"signup": 2})
    shown = {"name": HOSTILE, "changes": [{"type": "html", "selector": "h1", "value": HOSTILE}]}
    settings = {
        "name": HOSTILE + "long" * 20,
        "variants": ["a", {"key": "b", **shown}, "c"],
        "assigned_by": "browser",
        "url": "https://example.com/",
        "targeting": [{"attribute": "*", "operator": "contains", "values": [HOSTILE]}],
        "goals": [{"goal": "quit", "role": "guardrail"}],
        "mode": "thompson",
    }
    make_experiment("draft", start=False, **settings)
    live = make_experiment("live", **settings)
    feed(live, [50, 50, 50], [2, 5, 3])
    refresh(live)
    lifecycle.share(live, by="")
    project.signals.create(kind="error", subject="live/b", detail=HOSTILE, seen_at=timezone.now())
    root = f"/p/{project.pk}/"
    check_pages(page, root, "experiments/ goals/ goals/score/ events/ holdout/")
    check_pages(page, f"{root}experiments/draft/", "launch/ variants/ variants/b/ audience/ edit/")
    check_pages(page, f"{root}experiments/live/", "goals/ code/ notes/ finish/")
