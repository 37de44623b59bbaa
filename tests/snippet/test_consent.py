import pytest

from experiments.models import Alias, Event, Exposure
from tests.support.shop import posts_of, settle, stored

GTAG = """<script>dataLayer = window.dataLayer || []; function gtag() { dataLayer.push(arguments) }
gtag("consent", "default", {analytics_storage: "denied"})</script>"""
UPDATE = "(yes) => gtag('consent', 'update', {analytics_storage: yes ? 'granted' : 'denied'})"


def kept(page):
    names = [cookie["name"] for cookie in page.context.cookies()]
    names += page.evaluate("Object.keys({...localStorage, ...sessionStorage})")
    return {name.rpartition("_")[2] for name in names}


@pytest.mark.parametrize("choose", ["(yes) => liftwise.consent(yes)", UPDATE])
def test_nothing_is_stored_or_sent_without_consent(shop, page, choose):
    shop.configure(requires_consent=True)
    shop.experiment()
    rows = posts_of(page)
    page.goto(shop.page(head=GTAG))
    page.evaluate("liftwise.identify('ann'); liftwise.track('early'); liftwise.variant('headline')")
    assert (page.inner_text("h1"), kept(page), rows) == ("Original", set(), [])

    page.evaluate(choose, True)
    assert page.inner_text("h1") == "Variant"
    assert stored(Exposure)[0].visitor == stored(Alias, user="ann")[0].visitor
    page.reload()
    assert page.inner_text("h1") == "Variant"

    settle(page)
    page.evaluate(choose, False)
    rows.clear()
    page.evaluate("liftwise.track('late')")
    assert (page.inner_text("h1"), kept(page)) == ("Original", set())
    page.reload()
    assert (kept(page), rows, Event.objects.count()) == (set(), [], 0)


def test_a_withdrawal_holds_on_other_subdomains(shop, page):
    shop.configure(requires_consent=True)
    shop.experiment()
    shop.page()
    page.goto(shop.at("www.shop"))
    page.evaluate("liftwise.consent(true)")
    page.goto(shop.at("help.shop"))
    assert page.inner_text("h1") == "Variant"
    page.evaluate("liftwise.consent(false)")
    page.goto(shop.at("www.shop"))
    assert (page.inner_text("h1"), kept(page)) == ("Original", set())


def test_a_refusal_lasts_in_a_project_that_counts_by_default(shop, page):
    shop.experiment()
    page.goto(shop.page())
    settle(page)
    page.evaluate("liftwise.consent(false)")
    page.reload()
    assert (page.inner_text("h1"), kept(page)) == ("Original", {"consent"})
    assert Exposure.objects.count() == 1
