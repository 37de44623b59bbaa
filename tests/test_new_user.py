"""What a new user does, from signing in to rolling out a winner, with no code."""

from playwright.sync_api import expect

from experiments.analysis.refresh import refresh
from experiments.models import Exposure
from tests.support.install import EMAIL, PASSWORD
from tests.support.traffic import feed

SHOP = "<!doctype html><head>{}</head><body><h1>Old headline</h1><button class='buy'>Buy</button>"


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).last.click()


def visit(page, shop):
    """Only the new headline makes anyone buy. Returns whether this visitor saw it."""
    with page.expect_response("**/c/*"):
        page.goto(shop)
    if convinced := page.inner_text("h1") == "New headline":
        with page.expect_response(lambda response: '"event"' in (response.request.post_data or "")):
            page.click("button")
    return convinced


def test_from_the_tag_through_the_editor_to_a_winner(server, project, site, new_page):
    page = new_page()
    page.goto(server.url)
    page.fill("[name=login]", EMAIL)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    press(page, "Install the tag")
    shop = site.add("/", SHOP.format(page.locator("pre code").first.inner_text()))
    new_page().goto(shop)
    expect(page.get_by_text("The tag is working")).to_be_visible()

    press(page, "New experiment")
    page.get_by_label("Name", exact=True).fill("Headline")
    page.get_by_label("Page", exact=True).fill(shop)
    page.get_by_label("Name of the new goal").fill("Bought")
    press(page, "Create the draft")
    press(page, "Edit on the page")
    page.get_by_label("Liftwise editor").wait_for()
    page.click("body h1")
    page.get_by_label("Text", exact=True).fill("New headline")
    page.click("body .buy")
    press(page, "Count as a goal")
    press(page, "Save the goal")
    expect(page.get_by_role("heading", name="Button “Buy”")).to_be_visible()
    expect(page.get_by_label("Name of the goal")).to_be_hidden()
    press(page, "Done")

    with page.expect_popup() as preview:
        page.get_by_role("link", name="Variant B").click()
    expect(preview.value.locator("h1")).to_have_text("New headline")
    expect(page.get_by_text("Every change finds its element")).to_be_visible()
    press(page, "Start now")
    expect(page.get_by_text("The experiment is running")).to_be_visible()

    report = page.url
    press(page, "Live events")
    seen = []
    while len(set(seen)) < 2 and len(seen) < 30:
        seen.append(visit(new_page(), shop))
    expect(page.get_by_role("cell", name="Bought").first).to_be_visible()
    page.goto(report)
    experiment = project.experiments.get()
    counted = [(v["visitors"], v["conversions"]) for v in refresh(experiment)["variants"]]
    assert counted == [(seen.count(False), 0), (sum(seen), sum(seen))]

    feed(experiment, [2_000, 2_000], [100, 200])  # Too many to bring in browsers.
    refresh(experiment)
    expect(page.get_by_text("Winner", exact=True)).to_be_visible()
    press(page, "Roll out “Variant B”")
    press(page, "Finish")
    expect(page.get_by_text("Everyone sees “Variant B”").first).to_be_visible()
    exposures = Exposure.objects.count()
    for _ in range(3):
        latecomer = new_page()
        latecomer.goto(shop)
        expect(latecomer.locator("h1")).to_have_text("New headline")
    assert Exposure.objects.count() == exposures
