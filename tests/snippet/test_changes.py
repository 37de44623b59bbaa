import threading

import pytest
from playwright.sync_api import expect

from experiments.models import Exposure, Signal
from tests.support import npm
from tests.support.processes import unavailable
from tests.support.shop import BODY, HEADLINE, on, settle, stored

PAGE = """<main><h1>Original <em>words</em></h1>
<a href="/old"><svg><title>Icon</title></svg> Buy</a><input type=submit value=Go>
<picture><source srcset="/wide.png"><img src="/old.png" srcset="/old2.png 2x" alt=""></picture>
<div class=box><p>Old</p></div><ul><li>1</li><li>2</li><li>3</li></ul></main>
<style>main #x, main h1 {color: blue !important}</style>"""


def change(kind, selector, value=None, **fields):
    return {"type": kind, "selector": selector, **fields} | ({"value": value} if value else {})


def script(code, selector=""):
    return change("javascript", selector, code)


# A script makes the parser yield, so the changes are first applied while the page is loading.
@pytest.mark.parametrize("end", ["", "<script>0</script>"], ids=["plain", "yielding"])
def test_every_kind_of_change_is_applied_and_undone(shop, page, end):
    shop.experiment(
        change("text", "h1", "</script> & <b>"),
        change("text", "a", "Order"),
        change("text", "input", "Send"),
        change("link", 'a[href="/old"]', "/new"),
        change("image", "img", "/new.png"),
        change("html", "div.box", "<div class=box>New</div>"),
        change("style", "h1", {"color": "rgb(1, 2, 3)"}),
        change("hide", "picture"),
        change("move", "li:first-child", target="ul", position="append"),
        {"type": "css", "value": "ul {opacity: 0.5}"},
        script("element.append('!'); return () => element.lastChild.remove()", "ul"),
        targeting=on("/"),
    )
    page.goto(shop.page("/other", PAGE))
    original = page.eval_on_selector("main", "(main) => main.cloneNode(true).innerHTML")
    page.goto(shop.page("/", PAGE + end))
    page.evaluate("document.body.className = 'causes-a-refresh'")

    assert page.inner_text("h1") == "</script> & <b>"
    assert page.text_content("a") == "Icon Order"
    assert page.input_value("input") == "Send"
    assert page.get_attribute("a", "href") == "/new"
    assert page.inner_html("picture") == '<source><img src="/new.png" alt="">'
    assert page.locator(".box").all_text_contents() == ["New", "New"]
    assert page.text_content("ul") == "231!"
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("ul")).to_have_css("opacity", "0.5")
    expect(page.locator("picture")).to_have_css("display", "none")

    page.evaluate("history.pushState(0, '', '/other')")
    is_restored = """(html) => {
        const main = document.createElement("main");
        main.innerHTML = html;
        return main.isEqualNode(document.querySelector("main"));
    }"""
    assert page.evaluate(is_restored, original), page.inner_html("main")
    assert page.evaluate("document.adoptedStyleSheets.length") == 0


def test_push_state_back_and_forward_apply_undo_and_apply_with_one_exposure(shop, page):
    shop.experiment(targeting=on("/pricing"))
    page.goto(shop.page())
    settle(page)
    assert (page.inner_text("h1"), Exposure.objects.count()) == ("Original", 0)
    steps = {
        "pushState(0, '', '/pricing')": "Variant",
        "back()": "Original",
        "forward()": "Variant",
    }
    for step, headline in steps.items():
        page.evaluate(f"history.{step}")
        expect(page.locator("h1")).to_have_text(headline)
    settle(page)
    assert Exposure.objects.count() == 1


def test_a_change_holds_on_an_element_that_renders_late_or_again(shop, page):
    shop.experiment(targeting=on("/"))
    page.goto(shop.page(body="<main></main>"))
    for step in ("('main').innerHTML = '<h1>One</h1>'", "('h1').textContent = 'Two'"):
        page.evaluate(f"document.querySelector{step}")
        assert page.inner_text("h1") == "Variant"
    page.evaluate("history.pushState(0, '', '/other')")
    assert page.inner_text("h1") == "Two"


def test_a_page_that_fights_back_does_not_freeze(shop, page):
    shop.experiment()
    fight = """<script>const h1 = document.querySelector("h1");
        new MutationObserver(() => h1.textContent != "Mine" && (h1.textContent = "Mine"))
            .observe(h1, {childList: true, characterData: true, subtree: true});
        h1.textContent = "Mine"</script><p>The rest</p>"""
    page.goto(shop.page(body=BODY + fight))
    assert page.inner_text("p") == "The rest"


def test_changes_are_right_on_a_page_that_arrives_in_pieces(shop, page):
    shop.experiment(
        HEADLINE,
        change("html", "section", "New"),
        change("move", "#first", target="ul", position="append"),
        targeting=on("/"),
    )
    pause, released = '<script src="/pause.js"></script>', threading.Event()
    shop.site.add("/pause.js", lambda: released.wait(20) and "", "text/javascript")
    body = f"<ul><li id=first>1</li>{pause}<li>2</li></ul><section>A{pause}<b>B</b></section>{BODY}"
    page.goto(shop.page(body=body), wait_until="commit")
    page.wait_for_selector("#first")
    released.set()
    page.wait_for_load_state()
    assert page.inner_text("body").split() == ["2", "1", "New", "Variant"]
    page.evaluate("history.pushState(0, '', '/other')")
    assert page.inner_text("body").split() == ["1", "2", "AB", "Original"]


APP = """<div id=root></div><script>
const h = React.createElement;
function App() {
  const [n, setN] = React.useState(0);
  window.next = () => ReactDOM.flushSync(() => setN(n + 1));
  return h("main", null,
    h("h1", {key: n >> 1}, "Count ", n),
    h("section", null, n % 2 ? h("b", null, "odd") : null, h("i", {key: n}, "n" + n)),
    h("nav", null, n == 1 && h("s", null, "new"), n < 2 && h("u", null, "moved"), "nav"),
    h("footer", null, h("button", {onClick: () => setN(n + 1)}, "Add")));
}
ReactDOM.createRoot(root).render(h(App));
</script>"""


@pytest.fixture
def react(site):
    try:
        names = ("react", "react-dom")
        code = [npm.read(name, "18.3.1", f"umd/{name}.production.min.js") for name in names]
    except npm.Unavailable as error:
        unavailable(str(error))
    return f"<script src={site.add('/react.js', chr(10).join(code), 'text/javascript')}></script>"


def test_changes_hold_on_a_react_page_and_never_break_it(shop, page, react):
    shop.experiment(
        HEADLINE,
        change("text", "button", "More"),
        change("html", "section", "<p>Ours</p>"),
        change("move", "u", target="footer", position="prepend"),
        targeting=on("/"),
    )

    def parts():
        return [text.strip() for text in page.locator("main > *").all_text_contents()]

    page.goto(shop.page(body=APP, head=react))
    page.wait_for_selector("main")
    assert parts() == ["Variant", "Ours", "nav", "movedMore"]
    page.click("button")
    assert parts() == ["Variant", "Ours", "newnav", "movedMore"]
    page.evaluate("next(); 0")
    assert parts() == ["Variant", "Ours", "nav", "More"]
    page.evaluate("next(); 0")
    page.evaluate("history.pushState(0, '', '/other')")
    assert parts() == ["Count 3", "oddn3", "nav", "Add"]
    page.click("button")
    assert parts() == ["Count 4", "n4", "nav", "Add"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("if (", "SyntaxError"),
        ("missing()", "missing is not defined"),
        ("setTimeout(() => { throw Error('on purpose') })", "on purpose"),
    ],
)
def test_broken_javascript_stops_nothing_else_and_reaches_the_dashboard(shop, page, code, cause):
    shop.experiment(script(code), key="broken")
    shop.experiment(HEADLINE, script("document.title = 'Ran'"))
    page.goto(shop.page())
    page.wait_for_function("document.title == 'Ran'")
    assert page.inner_text("h1") == "Variant"
    assert cause in stored(Signal, kind="error", subject="broken/b")[0].detail


def test_a_policy_of_nonces_only_is_never_violated(shop, page, server):
    shop.experiment(HEADLINE, change("hide", "p"), script("document.title = 'Ran'"))
    policy = f"default-src 'none'; script-src 'nonce-abc'; connect-src {server.url}"
    page.add_init_script(
        "seen = []; addEventListener('securitypolicyviolation', (e) => seen.push(e))"
    )
    tag = shop.tag().replace("<script", "<script nonce=abc")
    page.goto(
        shop.page("/", BODY + "<p>Hidden", tag=tag, headers={"Content-Security-Policy": policy})
    )
    stored(Exposure)
    assert (page.inner_text("body"), page.title()) == ("Variant", "Ran")
    assert page.evaluate("seen.map((violation) => violation.violatedDirective)") == []
