import pytest
from playwright.sync_api import expect

from experiments import lifecycle
from experiments.delivery.snippet import install_tag
from experiments.models import Signal
from tests.support.axe import assert_accessible
from tests.support.shop import on, stored

LOCKED_DOWN = {
    "X-Frame-Options": "DENY",
    "Content-Security-Policy": "frame-ancestors 'none'; script-src 'nonce-n'; style-src 'none'",
}


def build(hashed, extra=""):
    """The page as one deploy makes it."""
    return f"""
    <nav class="css-{hashed}">{extra and '<a href="/new">New</a>'}
      <a href="/about">About</a><a href="/prices">Prices</a></nav>
    <main id="ember{hashed}9">{extra}
      <h1 class="Hero_title__{hashed} mt-4">Good coffee</h1>
      <p class="sc-{hashed} lead is-active">Roasted daily.</p><p>Small print.</p>
      <img src="/old.png" alt="A cup" width="50" height="50">
      <ul><li>One</li><li>Two</li><li>Three</li></ul>
      <button class="btn" data-testid="buy">Buy</button>
    </main>"""


@pytest.fixture
def deploy(server, project, site):
    def publish(body):
        tag = install_tag(project.public_key).replace("<script", '<script nonce="n"')
        html = f'<!doctype html><html lang="en"><title>Shop</title>{tag}<body>{body}'
        return site.add("/", html, headers=LOCKED_DOWN)

    return publish


@pytest.fixture
def draft(make_experiment, deploy):
    variants = [{"key": "a", "name": "Control", "weight": 0}, {"key": "b", "name": "</script> B"}]
    return make_experiment(
        variants=variants, start=False, assigned_by="browser", url=deploy(build("a1b2c"))
    )


@pytest.fixture
def page(signed_in_page, draft):
    signed_in_page.goto(f"/p/{draft.project_id}/experiments/headline/editor/")
    expect(signed_in_page.get_by_role("button", name="</script> B", exact=True)).to_be_visible()
    return signed_in_page


def press(page, name):
    page.get_by_label("Liftwise editor").get_by_role("button", name=name, exact=True).click()


def type_in(page, label, text):
    page.get_by_label(label, exact=True).fill(text)


def test_every_kind_of_change_is_saved_and_survives_a_redeploy(page, draft, deploy, new_page):
    page.click("h1")
    type_in(page, "Text", "Fresh <b>coffee</b>")
    type_in(page, "Colour", "#ff0000")
    page.click("body a[href='/prices']")
    type_in(page, "Text", "Plans")
    page.click("body a[href='/about']")
    type_in(page, "Text", "Story")
    type_in(page, "Link", "/story")
    page.click("body img")
    type_in(page, "Image address", "/new.png")
    page.click("p.lead")
    press(page, "Hide")
    page.click("body li:text('Three')")
    type_in(page, "Text", "Third")
    press(page, "Move…")
    page.click("body li:text('One')")
    page.get_by_text("Custom CSS and JavaScript").click()
    type_in(page, "CSS", "ul { margin-left: 7px }")
    type_in(page, "JavaScript, run when you leave this box", "document.title = 'Ran'")
    press(page, "Done")
    page.wait_for_url("**/launch/")

    lifecycle.start(draft, by="tests")
    visitor = new_page()
    visitor.goto(draft.url)
    expect(visitor.locator("a[href='/story']")).to_have_text("Story")
    visitor.goto(deploy(build("9z8y7", "<p>A new banner.</p>")))
    expect(visitor.locator("h1")).to_have_text("Fresh <b>coffee</b>")
    expect(visitor.locator("h1")).to_have_css("color", "rgb(255, 0, 0)")
    expect(visitor.locator("a[href='/prices']")).to_have_text("Plans")
    expect(visitor.locator("img")).to_have_attribute("src", "/new.png")
    expect(visitor.locator("p:visible")).to_have_text(["A new banner.", "Small print."])
    expect(visitor.locator("li")).to_have_text(["Third", "One", "Two"])
    expect(visitor.locator("ul")).to_have_css("margin-left", "7px")
    expect(visitor).to_have_title("Ran")


def test_undo_the_switch_and_the_phone_window_follow_the_edits(page, draft):
    with page.expect_popup() as opened:
        press(page, "Phone")
    phone = opened.value
    page.click("h1")
    page.keyboard.press("Control+a")
    page.keyboard.type("Typed")
    for action, text in [
        ("Control", "Good coffee"),
        ("</script> B", "Typed"),
        ("Undo", "Good coffee"),
        ("Redo", "Typed"),
    ]:
        press(page, action)
        expect(page.locator("h1")).to_have_text(text)
        expect(phone.locator("h1")).to_have_text(text)
    assert phone.evaluate("innerWidth") == 390


def test_it_starts_from_what_earlier_experiments_rolled_out(page, make_experiment):
    for key, selector, path in (("here", "h1", "/"), ("elsewhere", "p.lead", "/other")):
        won = {"key": "b", "changes": [{"type": "text", "selector": selector, "value": "Winner"}]}
        earlier = make_experiment(key, ["a", won], assigned_by="browser", targeting=on(path))
        lifecycle.finish(earlier, by="tests", rollout="b")
    page.reload()
    expect(page.locator("h1")).to_have_text("Winner")
    expect(page.locator("p.lead")).to_have_text("Roasted daily.")
    page.click("h1")
    type_in(page, "Text", "Challenger")
    expect(page.locator("h1")).to_have_text("Challenger")
    press(page, "Control")
    expect(page.locator("h1")).to_have_text("Winner")


def test_opening_it_shows_that_the_tag_is_there(page, draft):
    assert stored(Signal, kind="tag")[0].detail == draft.url


def test_a_refused_edit_says_why_and_keeps_what_was_typed(page):
    page.click("body a[href='/about']")
    type_in(page, "Link", "javascript:void(0)")
    expect(page.get_by_role("status")).to_contain_text("Not saved. Change 1: A link is a path")
    expect(page.get_by_label("Link", exact=True)).to_have_value("javascript:void(0)")
    type_in(page, "Link", "/fine")
    expect(page.get_by_role("status")).to_have_text("All changes saved.")


def test_it_works_by_keyboard_and_on_a_phone(signed_in_page, draft, site):
    page, (html, _) = signed_in_page, site.pages["/"]
    site.add("/", html)  # axe-core needs to run a script of its own.
    page.goto(f"/p/{draft.project_id}/experiments/headline/editor/")
    page.get_by_label("Or choose an element").wait_for()
    page.keyboard.press("Tab")
    page.keyboard.type("Heading")
    for key in ("Tab", "Enter", "Control+a"):
        page.keyboard.press(key)
    page.keyboard.type("By keyboard")
    expect(page.locator("h1")).to_have_text("By keyboard")
    assert_accessible(page)
