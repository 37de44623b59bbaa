from playwright.sync_api import expect

from experiments import lifecycle
from experiments.analysis.counting import catch_up
from experiments.models import Alias, Event, Exposure
from tests.support.shop import BODY, on, posts_of, settle, stored

VISITOR = "liftwise.visitor()"
NO_LOCAL_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw Error('no') }});"
NO_COOKIES = "Object.defineProperty(document, 'cookie', {get: () => '', set() {}});"


def give_newcomers_the_control(experiment):
    variants = [{"key": "a", "weight": 1}, {"key": "b", "weight": 0}]
    lifecycle.update(experiment, by="tests", variants=variants)


def identify(page, user):
    page.evaluate("(user) => liftwise.identify(user)", user)
    settle(page)


def test_a_cookie_keeps_the_variant_when_local_storage_throws(shop, page):
    experiment = shop.experiment()
    page.add_init_script(NO_LOCAL_STORAGE)
    page.goto(shop.page())
    [exposure] = stored(Exposure)
    give_newcomers_the_control(experiment)
    page.reload()
    assert (page.inner_text("h1"), page.evaluate(VISITOR)) == ("Variant", exposure.visitor)


def test_local_storage_keeps_the_visitor_when_the_cookie_expires(shop, page):
    page.goto(shop.page())
    visitor = page.evaluate(VISITOR)
    page.context.clear_cookies()
    page.reload()
    assert visitor
    assert page.evaluate(VISITOR) == visitor


def test_five_loads_with_no_storage_show_the_control_and_count_nobody(shop, page):
    shop.experiment()
    rows = posts_of(page)
    page.add_init_script(NO_LOCAL_STORAGE + NO_COOKIES)
    for _ in range(5):
        page.goto(shop.page())
        assert page.inner_text("h1") == "Original"
    assert (rows, page.evaluate(VISITOR)) == ([], None)


def test_a_user_whose_storage_expired_is_one_visitor_with_their_first_variant(shop, page):
    experiment = shop.experiment()
    page.goto(shop.page())
    identify(page, "user-1")
    give_newcomers_the_control(experiment)
    page.evaluate("localStorage.clear()")
    page.context.clear_cookies()
    page.reload()
    assert page.inner_text("h1") == "Original"

    identify(page, "user-1")
    page.reload()
    assert page.inner_text("h1") == "Variant"
    assert [alias.root for alias in stored(Alias, 2)] == ["user-1", "user-1"]
    catch_up(shop.project.pk)
    assert [exposure.variant for exposure in Exposure.objects.filter(superseded=False)] == [1]


def test_a_user_is_linked_once_a_visit(shop, page):
    rows = posts_of(page)
    for _ in range(2):
        page.goto(shop.page())
        identify(page, 42)
    assert [row["user"] for row in rows if row["type"] == "link"] == ["42"]


def test_two_users_of_one_computer_stay_two_visitors(shop, page):
    page.goto(shop.page())
    identify(page, "ann")
    identify(page, "bob")
    first, second = stored(Alias, 2)
    assert (first.root, second.root, second.visitor) == ("ann", "bob", page.evaluate(VISITOR))


def test_an_id_that_the_server_gave_to_another_user_is_replaced(shop, page, server):
    page.goto(shop.page())
    anns = page.evaluate(VISITOR)
    server.api.post("/identify", json={"visitor": anns, "user": "ann"}).raise_for_status()
    identify(page, "bob")
    assert stored(Alias, user="bob")[0].visitor == page.evaluate(VISITOR) != anns


def test_an_email_link_names_its_recipient_and_a_forwarded_one_does_not(shop, page, new_page):
    url = shop.page() + "?liftwise_recipient=e_1&utm_source=news"
    page.goto(url)
    [alias] = stored(Alias)
    assert (alias.visitor, alias.user) == ("e_1", page.evaluate(VISITOR))
    assert page.url == shop.site.url + "/?utm_source=news"

    (friend := new_page()).goto(shop.page())
    visitor = friend.evaluate(VISITOR)
    friend.goto(url)
    settle(friend)
    assert (friend.evaluate(VISITOR), Alias.objects.count()) == (visitor, 1)


def test_subdomains_share_the_visitor(shop, page):
    experiment = shop.experiment()
    shop.page()
    page.goto(shop.at("www.shop"))
    visitor = page.evaluate(VISITOR)
    give_newcomers_the_control(experiment)
    page.goto(shop.at("help.shop"))
    assert (page.evaluate(VISITOR), page.inner_text("h1")) == (visitor, "Variant")


def test_links_and_forms_carry_the_visitor_to_listed_domains_only(shop, page):
    shop.configure(domains=["shop.localhost", "pay.localhost", "book.localhost"])
    shop.experiment(targeting=on("/", "/end"))
    shop.page("/end")
    ways = f"""<a id=pay href="{shop.at("pay", "/end?a=1#b")}">Pay</a>
        <form action="{shop.at("book", "/end")}"><input name=a value=1><button>Book</button></form>
        <a id=away href="{shop.at("away", "/end")}">Away</a>"""
    shop.page(body=BODY + ways)

    def follow(selector, url):
        page.goto(shop.at("shop"))
        visitor = page.evaluate(VISITOR)
        page.click(selector)
        expect(page).to_have_url(url)
        page.wait_for_load_state()
        return page.evaluate(VISITOR) == visitor

    assert follow("#pay", shop.at("pay", "/end?a=1#b"))
    assert follow("button", shop.at("book", "/end?a=1"))
    assert len(stored(Exposure)) == 1
    assert not follow("#away", shop.at("away", "/end"))


def test_a_carried_link_opened_by_someone_else_makes_a_new_visitor(shop, page, new_page):
    shop.configure(domains=["pay.localhost"])
    shop.page(body=f"<a href={shop.at('pay')}>Pay</a>")
    page.goto(shop.at("shop"))
    visitor = page.evaluate(VISITOR)
    with page.expect_request(lambda request: "liftwise_visitor" in request.url) as carried:
        page.click("a")
    (other := new_page(locale="de")).goto(carried.value.url)
    other.evaluate("liftwise.track('signup')")
    assert stored(Event)[0].visitor != visitor
