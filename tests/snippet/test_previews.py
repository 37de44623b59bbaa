import pytest
from playwright.sync_api import expect

from experiments.delivery import snippet
from experiments.models import Event, Exposure, Signal
from tests.support.axe import assert_accessible
from tests.support.shop import BODY, HEADLINE, on, posts_of, rule, stored


def link(experiment, key="b"):
    return snippet.preview_url(experiment, experiment.variants.get(key=key))


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_draft_is_previewed_from_page_to_page_and_never_counted(shop, page, asynchronous):
    calls = """<script>liftwise.track("signup");
        liftwise.ready(() => (document.title = liftwise.variant("headline")))</script>"""
    url = shop.page(body=BODY + calls, tag=shop.tag(asynchronous=asynchronous))
    shop.experiment(key="running", targeting=on("/"))
    rules = [rule("device", "is", "mobile")]
    changes = HEADLINE | {"value": "Draft"}
    draft = shop.experiment(changes, start=False, url=url + "?a=1#b", targeting=rules, name="<b>")
    rows = posts_of(page)
    for address in (link(draft), url):
        page.goto(address)
        expect(page.locator("h1")).to_have_text("Draft")
        expect(page).to_have_title("b")
        expect(page.get_by_role("status")).to_contain_text("Previewing “b” in “<b>”")
    assert stored(Signal, kind="selector", subject="headline/b")[0].detail == ""
    assert {row["type"] for row in rows} == {"signal"}
    assert (Exposure.objects.count(), Event.objects.count(), page.context.cookies()) == (0, 0, [])

    page.get_by_role("button", name="Exit preview").click()
    expect(page.locator("h1")).to_have_text("Variant")


def test_code_gets_the_previewed_variant_at_once(shop, page):
    url = shop.page(body="<script>got = liftwise.variant('headline')</script>")
    experiment = shop.experiment(variant={}, url=url)
    for key in "ab":
        page.goto(link(experiment, key))
        assert (page.evaluate("got"), page.url) == (key, url)


def test_a_preview_names_broken_selectors_and_code(shop, page):
    broken = [{"type": "hide", "selector": "#gone"}, {"type": "javascript", "value": "missing()"}]
    page.goto(link(shop.experiment(HEADLINE, *broken, start=False, url=shop.page())))
    expect(page.get_by_role("status")).to_contain_text("Nothing on this page matches: #gone")
    expect(page.get_by_role("status")).to_contain_text("missing is not defined")
    assert stored(Signal, kind="selector")[0].detail == "#gone"
    assert stored(Signal, kind="error")[0].subject == "headline/b"
    assert_accessible(page)


def test_a_previewed_redirect_is_still_a_preview_on_another_origin(shop, page):
    shop.page("/b")
    variant = {"redirect": shop.at("other", "/b")}
    page.goto(link(shop.experiment(variant=variant, url=shop.page("/a"))), wait_until="commit")
    expect(page).to_have_url(shop.at("other", "/b"))
    expect(page.get_by_role("status")).to_contain_text("not counted")


def test_an_expired_or_altered_link_reveals_nothing(shop, page, monkeypatch):
    url = link(shop.experiment(start=False, url=shop.page()))
    token = url.rpartition("=")[2]
    assert "Variant" in snippet.preview_script(token)
    monkeypatch.setattr(snippet, "PREVIEW_DAYS", -1)
    assert "Variant" not in snippet.preview_script(token)

    page.goto(url + "x", wait_until="commit")
    expect(page.get_by_role("status")).to_contain_text("expired")
    assert page.inner_text("h1") == "Original"


def test_the_editors_link_runs_nothing_but_the_editor(shop, page):
    shop.experiment()
    rows = posts_of(page)
    editor = {"body": "document.title = 'Editor'", "content_type": "text/javascript"}
    page.route("**/editor/to.k-en:1.js", lambda route: route.fulfill(**editor))
    for url in (shop.page() + "#liftwise-editor=to.k-en:1", shop.page("/next")):
        page.goto(url)
        expect(page).to_have_title("Editor")
        assert (page.inner_text("h1"), rows) == ("Original", [])
