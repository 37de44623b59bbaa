import select
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from experiments import lifecycle
from experiments.models import Exposure
from tests.support.shop import on, settle, stored


def redirect(shop, start, destination, **fields):
    variant = {"redirect": destination if "//" in destination else shop.site.url + destination}
    return shop.experiment(variant=variant, targeting=on(start), **fields)


def visit(page, url, ending):
    """Opens the URL, waits to be at `ending`, and returns the pages that were requested."""
    loads = []
    page.on(
        "request", lambda request: request.is_navigation_request() and loads.append(request.url)
    )
    page.goto(url, wait_until="commit")
    expect(page).to_have_url(ending)
    expect(page.locator("h1")).to_be_visible()
    page.wait_for_load_state()
    return loads


@contextmanager
def slow_collector(server):
    """A proxy that holds each report for 500 ms, and drops it if the browser hangs up."""

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.http.get(self.path).content)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not select.select([self.connection], [], [], 0.5)[0]:
                headers = {name: self.headers[name] for name in ("Origin", "User-Agent")}
                server.http.post(self.path, content=body, headers=headers)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_the_query_and_fragment_are_kept_and_back_does_not_trap(shop, page):
    redirect(shop, "/a", "/b")
    page.goto(before := shop.page("/before"))
    tail = "?utm_source=x&q=a%20b&q=c#p"
    visit(page, shop.page("/a") + tail, shop.page("/b") + tail)
    page.go_back()
    expect(page).to_have_url(before)


def test_a_redirect_to_the_same_page_with_a_query_happens_exactly_once(shop, page):
    redirect(shop, "/", "/?lp=v3")
    url = shop.page()
    assert visit(page, url + "?lp=old", url + "?lp=v3") == [url + "?lp=old", url + "?lp=v3"]
    assert len(stored(Exposure)) == 1


def test_a_visitor_is_redirected_each_time(shop, page):
    redirect(shop, "/a", "/b")
    for _ in range(2):
        assert len(visit(page, shop.page("/a"), shop.page("/b"))) == 2


def test_opening_the_destination_directly_is_not_counted(shop, page):
    redirect(shop, "/", "/?lp=v3")
    page.goto(shop.page() + "?lp=v3")
    settle(page)
    assert not Exposure.objects.exists()


def test_a_redirect_with_no_url_rule_is_for_its_own_page_alone(shop, page):
    shop.experiment(variant={"redirect": shop.page("/b")}, url=shop.page("/a"))
    assert len(visit(page, shop.page("/other"), shop.page("/other"))) == 1
    assert len(visit(page, shop.page("/a"), shop.page("/b"))) == 2


@pytest.mark.parametrize("counted", [True, False])
def test_two_redirects_cannot_make_a_loop(shop, page, counted):
    experiments = [redirect(shop, "/a", "/b"), redirect(shop, "/b", "/a", key="back")]
    if not counted:
        for experiment in experiments:
            lifecycle.finish(experiment, by="tests", rollout="b", override=True)
        shop.configure(requires_consent=True)
    assert len(visit(page, shop.page("/a"), shop.page("/b"))) == 2


@pytest.mark.parametrize("variant", [0, 1])
def test_both_sides_are_counted_when_the_collector_is_slow(shop, page, server, variant):
    """The destination has no tag and is on another origin, so only the first request can count."""
    shop.site.add("/b", "<h1>B</h1>")
    redirect(shop, "/a", shop.at("other", "/b"), weights=(1 - variant, variant))
    script = f"/s/{shop.project.public_key}.js"
    with slow_collector(server) as origin:
        start = shop.page("/a", tag=f"<script src={origin}{script}></script>")
        visit(page, start, [start, shop.at("other", "/b")][variant])
        assert [exposure.variant for exposure in stored(Exposure)] == [variant]


def test_a_redirect_to_a_listed_domain_keeps_the_visitor(shop, page):
    shop.configure(domains=["other.localhost"])
    shop.page("/b")
    redirect(shop, "/a", shop.at("other", "/b"))
    shop.page("/a")
    visit(page, shop.at("shop", "/a"), shop.at("other", "/b"))
    assert page.evaluate("dataLayer[0].variant_id") == "b"
    assert stored(Exposure)[0].visitor == page.evaluate("liftwise.visitor()")


@pytest.mark.parametrize(("asynchronous", "opacity"), [(False, "0"), (True, "1")])
def test_only_the_plain_tag_hides_a_page_that_is_being_left(shop, page, asynchronous, opacity):
    redirect(shop, "/a", "/b")
    shop.site.add("/b", "<h1>B</h1>")
    look = "() => (sessionStorage.opacity = getComputedStyle(document.documentElement).opacity)"
    page.add_init_script(f"addEventListener('pagehide', {look})")
    page.clock.install()
    page.clock.pause_at(4e9)
    tag = shop.tag(asynchronous=asynchronous).replace("+1000", "+1e15")
    visit(page, shop.page("/a", tag=tag), shop.site.url + "/b")
    assert page.evaluate("sessionStorage.opacity") == opacity
