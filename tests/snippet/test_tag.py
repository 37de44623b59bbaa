import gzip
import sys

import pytest
from playwright.sync_api import expect

from experiments import lifecycle
from experiments.delivery.runtime import PARTS, runtime
from experiments.models import Event, Exposure
from tests.support.shop import BODY, HEADLINE, on, rule, settle, stored

CALLS = """<script>liftwise.track("signup"); liftwise.set({plan: "pro"}); liftwise.identify("ann");
liftwise.consent(true); liftwise.visitor(); liftwise.payload("headline");
early = liftwise.variant("headline"); liftwise.ready(() => late = liftwise.variant("headline"));
document.title = "Ran"</script>"""


SMALLEST = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has a weaker minifier")


@SMALLEST
@pytest.mark.parametrize("kind", ["text", "html", "link", "image", "style"])
def test_the_served_runtime_is_within_its_budget(shop, server, kind):
    value = {"color": "red"} if kind == "style" else "/new"
    shop.experiment({"type": kind, "selector": "h1", "value": value}, targeting=on("/"))
    shop.goal("buy", type="click", selector="#buy")
    code, _, configuration = server.http.get(f"/s/{shop.project.public_key}.js").text.rpartition(
        ")("
    )
    assert configuration.startswith('{"key":')
    assert len(gzip.compress(code.encode())) <= 4_800


@SMALLEST
def test_the_runtime_with_every_part_is_under_its_stated_size():
    assert len(gzip.compress(runtime(frozenset(PARTS) - {"preview"}).encode())) <= 7_200


def test_the_script_holds_only_what_a_visitor_may_see(shop, server, make_experiment):
    shop.experiment(HEADLINE | {"value": "</script>\u2028é"})
    shop.experiment(key="secret-draft", start=False)
    make_experiment("secret-of-the-server")
    lifecycle.finish(shop.experiment(HEADLINE | {"value": "secret loser"}, key="old"), by="tests")
    script = server.http.get(f"/s/{shop.project.public_key}.js").text
    assert script.isascii()
    assert "</script" not in script
    assert "secret" not in script


def test_an_archived_experiment_keeps_its_rollout_and_otherwise_only_its_key(shop, server, page):
    lost = shop.experiment(key="lost", targeting=[rule("source", "is", "email"), *on("/gone")])
    lifecycle.finish(lost, by="tests")
    lifecycle.finish(won := shop.experiment(key="won"), by="tests", rollout="b")
    for experiment in (lost, won):
        lifecycle.update(experiment, by="tests", archived=True)
    script = server.http.get(f"/s/{shop.project.public_key}.js").text
    assert [each for each in (lost.salt, won.salt, "gone", '"sources"') if each in script] == []
    page.goto(shop.page())
    assert (page.inner_text("h1"), page.evaluate("liftwise.variant('lost')")) == ("Variant", "a")


@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_page_works_when_the_server_is_down(shop, page, asynchronous):
    shop.experiment()
    page.route("**/s/*.js", lambda route: route.abort())
    page.goto(shop.page(body=BODY + CALLS, tag=shop.tag(asynchronous=asynchronous)))
    assert (page.inner_text("h1"), page.title(), page.evaluate("early")) == (
        "Original",
        "Ran",
        None,
    )


def test_the_bare_script_tag_works_and_a_second_copy_is_harmless(shop, page):
    shop.experiment()
    shop.goal("seen", type="page", url="/")
    page.goto(shop.page(tag=shop.tag().splitlines()[1] + shop.tag()))
    settle(page)
    assert (page.inner_text("h1"), Event.objects.count()) == ("Variant", 1)


def load_async_after(shop, page, milliseconds):
    held = []
    page.route("**/s/*.js", lambda route: held.append(route))
    page.add_init_script("elapsed = 0; performance.now = () => elapsed")
    url = shop.page(body=BODY + CALLS, tag=shop.tag(asynchronous=True))
    page.goto(url, wait_until="domcontentloaded")
    expect(page.locator("h1")).to_be_visible()
    page.evaluate("(milliseconds) => (elapsed = milliseconds)", milliseconds)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    page.wait_for_function("window.late")
    settle(page)


def test_the_async_tag_never_waits_and_replays_early_calls_in_order(shop, page):
    shop.experiment(targeting=[rule("plan", "is", "pro")])
    load_async_after(shop, page, 900)
    assert (page.inner_text("h1"), page.evaluate("late")) == ("Variant", "b")
    assert stored(Exposure)[0].time <= stored(Event)[0].time


@pytest.mark.parametrize("weights", [(1, 0), (0, 1)])
def test_a_late_script_neither_changes_nor_counts_either_variant(shop, page, weights):
    shop.experiment(weights=weights)
    load_async_after(shop, page, 1_100)
    assert (page.inner_text("h1"), page.evaluate("late")) == ("Original", "a")
    assert (Exposure.objects.count(), Event.objects.count()) == (0, 1)
    page.evaluate("history.pushState(0, '', '/next')")
    assert stored(Exposure)[0].variant == weights[1]
