import pytest

from experiments.models import Event, Exposure
from tests.support.shop import posts_of, settle, stored

CORS = {"Access-Control-Allow-Origin": "*"}


def goals(page):
    settle(page)
    return [event.goal for event in Event.objects.order_by("pk")]


def test_track_reports_values_and_counts_an_id_once(shop, page):
    page.goto(shop.page())
    page.evaluate("""() => {
        liftwise.track("order", {value: "49.90", id: 1001, item: 7});
        liftwise.track("order", {value: 49.9, id: "1001"});
        liftwise.track("not a key!");
        liftwise.track("order", {value: "lots"});
    }""")
    settle(page)
    assert [(event.value, event.item or None) for event in stored(Event)] == [
        (49.9, "7"),
        (None, None),
    ]


def test_a_burst_of_events_all_arrive(shop, page):
    page.goto(shop.page())
    page.evaluate("for (let n = 0; n < 250; n++) liftwise.track('scroll')")
    assert len(goals(page)) == 250


def test_a_retry_after_a_lost_answer_does_not_count_twice(shop, page):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.goto(shop.page())
    settle(page)
    rows = posts_of(page)
    page.route("**/c/*", lose_the_answer, times=1)
    page.evaluate("liftwise.track('signup')")
    assert (goals(page), len(rows)) == (["signup"], 2)


@pytest.mark.parametrize(("status", "expected"), [(429, ["signup"]), (503, ["signup"]), (403, [])])
def test_only_a_passing_failure_is_retried(shop, page, status, expected):
    page.goto(shop.page())
    settle(page)
    page.route("**/c/*", lambda route: route.fulfill(status=status, headers=CORS), times=1)
    page.evaluate("liftwise.track('signup')")
    assert goals(page) == expected


def test_rows_outlast_an_outage_and_keep_their_times_whatever_the_clock_says(shop, page):
    shop.experiment()
    page.route("**/c/*", lambda route: route.abort())
    page.clock.set_fixed_time(1_000_000)
    page.goto(shop.page())
    page.clock.set_fixed_time(1_000_060)
    page.evaluate("liftwise.track('signup')")
    page.goto("about:blank")
    page.unroute("**/c/*")
    page.goto(shop.page("/later"))
    assert stored(Event)[0].time - stored(Exposure)[0].time == 60_000_000


def test_a_click_counts_on_a_late_element_even_as_the_page_leaves(shop, page):
    shop.goal("buy", type="click", selector="a.buy")
    page.goto(shop.page(body="<p>Not this</p>"))
    link = f"<a class=buy href={shop.site.add('/untagged', 'Bye')}><b>Buy</b></a>"
    page.click("p")
    page.evaluate("(link) => document.body.insertAdjacentHTML('beforeend', link)", link)
    page.evaluate("document.links[0].addEventListener('click', (event) => event.stopPropagation())")
    page.click("b")
    assert [event.goal for event in stored(Event)] == ["buy"]


def test_a_form_counts_once_it_is_valid(shop, page):
    shop.goal("lead", type="form", selector="#lead")
    form = "<form id=lead onsubmit='return false'><input required><button>Send</button></form>"
    page.goto(shop.page(body=form))
    page.click("button")
    assert goals(page) == []
    page.fill("input", "Ann")
    page.press("input", "Enter")
    assert goals(page) == ["lead"]


def test_a_page_visit_counts_on_each_arrival(shop, page):
    shop.goal("thanks", type="page", url="/thanks")
    page.goto(shop.page())
    page.evaluate("history.pushState(0, '', '/thanks'); history.replaceState(0, '', '/thanks?a')")
    assert goals(page) == ["thanks"]
    page.goto(shop.page("/thanks"))
    assert goals(page) == ["thanks", "thanks"]


def test_data_layer_events_count_from_before_the_tag_and_from_a_replaced_list(shop, page):
    shop.goal("video", type="data_layer", event="play")
    early = "<script>dataLayer = [{event: 'play'}, {event: 'other'}]</script>"
    page.goto(shop.page(tag=early + shop.tag(), head=early))
    page.evaluate("(function () { dataLayer.push(arguments) })('event', 'play')")
    assert goals(page) == ["video"] * 3


def test_a_purchase_has_its_value_and_counts_once_however_often_it_is_reloaded(shop, page):
    shop.goal("order", type="purchase")
    pushes = """<script>function gtag() { dataLayer.push(arguments) }
        dataLayer.push({event: "purchase", ecommerce: {value: 20.5, transaction_id: "A1"}});
        gtag("event", "purchase", {value: 7, transaction_id: "A2"})</script>"""
    page.goto(shop.page(body=pushes))
    page.reload()
    settle(page)
    assert [(event.key, event.value) for event in stored(Event)] == [("A1", 20.5), ("A2", 7)]


def test_a_server_only_goal_is_not_in_the_script(shop, server):
    trigger = {"type": "click", "selector": "#secret"}
    goal = shop.goal("paid", **trigger)
    path = f"/s/{shop.project.public_key}.js"
    assert "#secret" in server.http.get(path).text
    type(goal).objects.update(server_only=True)
    shop.configure()
    assert "#secret" not in server.http.get(path).text
