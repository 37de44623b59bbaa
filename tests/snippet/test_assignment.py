import json

import pytest
from playwright.sync_api import expect

from accounts.models.project import KEY_STEM_LENGTH
from accounts.project_changes import rotate_public_key
from experiments import lifecycle
from experiments.delivery import hashing
from experiments.models import Allocation, Exposure, Signal
from tests.support.shop import BODY, HEADLINE, on, posts_of, rule, settle, stored

VARIANT = "liftwise.variant('headline')"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Version/17.0 Mobile Safari/604.1"


def test_a_visitor_gets_the_servers_choice_and_is_counted_once(shop, page):
    experiment = shop.experiment(weights=(1, 1), variant={"payload": {"price": 9}})
    page.goto(shop.page())
    settle(page)
    assert not Exposure.objects.exists()

    keys = {page.evaluate(VARIANT), page.evaluate(VARIANT)}
    page.reload()
    keys.add(page.evaluate(VARIANT))
    settle(page)
    [exposure] = stored(Exposure)
    assert exposure.visitor == page.evaluate("liftwise.visitor()")
    assert exposure.variant == hashing.choose(experiment.salt, exposure.visitor, [0.5, 0.5])
    assert keys == {"ab"[exposure.variant]}
    assert page.evaluate("liftwise.payload('headline')") == [None, {"price": 9}][exposure.variant]
    assert page.evaluate("liftwise.variant('unknown')") is None


def test_the_first_visit_tells_the_dashboard_and_ga4(shop, page):
    shop.experiment()
    page.goto(shop.page("/a") + "?email=private")
    assert stored(Signal, kind="tag")[0].detail == f"{shop.site.url}/a"
    assert page.evaluate("dataLayer") == [
        {"event": "liftwise_exposure", "experiment_id": "headline", "variant_id": "b"}
    ]


def test_an_enrolled_visitor_keeps_their_variant_when_weights_and_traffic_change(shop, page):
    experiment = shop.experiment()
    page.goto(shop.page())
    variants = [{"key": "a", "weight": 1}, {"key": "b", "weight": 0}]
    lifecycle.update(experiment, by="tests", variants=variants, traffic=0.0)
    page.reload()
    expect(page.locator("h1")).to_have_text("Variant")


def test_pausing_shows_the_control_and_finishing_the_rollout(shop, page, new_page):
    experiment = shop.experiment()
    page.goto(url := shop.page())
    settle(page)
    lifecycle.pause(experiment, by="tests")
    page.reload()
    assert (page.inner_text("h1"), page.evaluate(VARIANT)) == ("Original", "a")

    lifecycle.finish(experiment, by="tests", rollout="b", override=True)
    (newcomer := new_page()).goto(url)
    settle(newcomer)
    assert (newcomer.inner_text("h1"), newcomer.evaluate(VARIANT)) == ("Variant", "b")
    assert Exposure.objects.count() == 1


def test_a_variant_wins_over_a_rollout_even_if_it_was_drafted_first(shop, page):
    def draft(key, size):
        style = {"type": "style", "selector": "h1", "value": {"font-size": size}}
        return shop.experiment(HEADLINE | {"value": key}, style, key=key, start=False)

    def seen():
        page.goto(shop.page())
        return page.locator("h1").evaluate("(h) => [h.innerText, getComputedStyle(h).fontSize]")

    second, first = draft("second", "20px"), draft("first", "10px")
    lifecycle.start(first, by="tests")
    lifecycle.finish(first, by="tests", rollout="b")
    lifecycle.start(second, by="tests")
    assert seen() == ["second", "20px"]
    lifecycle.finish(second, by="tests", rollout="b")
    assert seen() == ["second", "20px"]


def test_past_a_plan_limit_only_known_visitors_take_part(shop, page, new_page):
    shop.experiment()
    page.goto(url := shop.page())
    shop.configure(enrolling=False)
    page.reload()
    (newcomer := new_page()).goto(url)
    assert (page.inner_text("h1"), newcomer.inner_text("h1")) == ("Variant", "Original")


def test_googlebot_gets_the_control_and_reports_nothing(shop, new_page):
    shop.experiment()
    page = new_page(user_agent="Mozilla/5.0 (compatible; Googlebot/2.1) Chrome/140.0 Safari/537.36")
    rows = posts_of(page)
    page.goto(shop.page())
    assert (page.inner_text("h1"), page.evaluate(VARIANT)) == ("Original", "a")
    assert (rows, page.context.cookies()) == ([], [])


def test_the_team_can_leave_its_own_visits_out(shop, page):
    shop.experiment()
    rows = posts_of(page)
    page.goto(shop.page() + "?a=1&liftwise_ignore=1#b")
    assert page.url == shop.site.url + "/?a=1#b"
    page.reload()
    assert (page.inner_text("h1"), rows) == ("Original", [])
    page.goto(shop.site.url + "/?liftwise_ignore=0")
    assert page.inner_text("h1") == "Variant"


def test_device_language_and_the_landing_campaign_target_a_later_page(shop, new_page):
    rules = [rule("device", "is", "mobile"), rule("language", "is", "fr")]
    shop.experiment(targeting=[*rules, rule("utm_campaign", "is", "spring"), *on("/second")])
    first, second = shop.page(), shop.page("/second")

    def headline(query="?utm_campaign=Spring", **options):
        page = new_page(**{"user_agent": IPHONE, "locale": "fr-CA"} | options)
        page.goto(first + query)
        page.goto(second)
        return page.inner_text("h1")

    assert headline() == "Variant"
    others = [headline(""), headline(locale="en"), headline(user_agent="Mozilla/5.0 (iPad) Mobile")]
    assert others == ["Original"] * 3


def test_a_new_visitor_keeps_their_variant_on_returning(shop, page):
    shop.experiment(targeting=[rule("returning", "is", False)])
    shop.experiment(key="again", variant={}, targeting=[rule("returning", "is", True)])
    page.goto(shop.page())
    page.reload()
    assert page.evaluate("liftwise.variant('again')") == "a"
    page.clock.set_fixed_time(page.evaluate("Date.now() / 1000 + 3600"))
    page.reload()
    assert (page.inner_text("h1"), page.evaluate("liftwise.variant('again')")) == ("Variant", "b")


@pytest.mark.parametrize(("plan", "headline"), [("pro", "Original"), ("free", "Variant")])
def test_a_negative_rule_waits_for_the_pages_attributes(shop, page, plan, headline):
    shop.experiment(targeting=[rule("plan", "is_not", "pro")], attributes=["plan"])
    page.goto(shop.page(head=f"<script>liftwise.set({{plan: '{plan}'}})</script>"))
    settle(page)
    assert page.inner_text("h1") == headline
    plans = [json.loads(exposure.segment)["plan"] for exposure in Exposure.objects.all()]
    assert plans == ["free"] * (plan == "free")


def test_a_visitor_enters_one_experiment_of_a_group(shop, page):
    keys = ["one", "two", "three", "four"]
    for key in keys:
        shop.experiment(key=key, group="home", group_share=0.25)
    page.goto(shop.page())
    settle(page)
    [exposure] = stored(Exposure)
    slice_ = int(hashing.fraction("home", "group", exposure.visitor) * 4)
    assert exposure.experiment.key == keys[slice_]


@pytest.mark.parametrize(("side", "headline"), [(0, "Original"), (1, "Variant")])
def test_the_held_out_see_controls_and_both_sides_are_counted(shop, page, side, headline):
    experiment = shop.experiment(targeting=on("/tested"))
    holdout = lifecycle.start_holdout(shop.project, by="tests", share=0.5, goal="signup")
    ids = (f"v{n}" for n in range(99))
    visitor = next(v for v in ids if hashing.choose(holdout.salt, v, [0.5, 0.5]) == side)
    name = f"liftwise_{shop.project.public_key[:KEY_STEM_LENGTH]}_visitor"
    page.context.add_cookies([{"name": name, "value": f"id={visitor}", "url": shop.site.url}])
    page.goto(shop.page())
    settle(page)
    assert not Exposure.objects.exists()

    page.goto(shop.page("/tested"))
    settle(page)
    assert page.inner_text("h1") == headline
    assert Exposure.objects.get(experiment=holdout).variant == side
    assert Exposure.objects.filter(experiment=experiment).count() == side

    lifecycle.finish(experiment, by="tests", rollout="b", override=True)
    page.reload()
    assert page.inner_text("h1") == headline


def test_a_contextual_bandit_uses_its_contexts_weights_or_else_the_general_ones(shop, new_page):
    bandit = shop.experiment(weights=(1, 1), mode="thompson", context_by=["device", "source"])
    general = Allocation.objects.create(experiment=bandit, weights=[1, 0])
    mobile = Allocation.objects.create(experiment=bandit, context="mobile|direct", weights=[0, 1])
    shop.configure()
    for count, page in enumerate([new_page(), new_page(user_agent=IPHONE)], 1):
        page.goto(shop.page(body=BODY))
        exposures = stored(Exposure, count)
    assert [(e.allocation, e.variant) for e in exposures] == [(general, 0), (mobile, 1)]
    assert json.loads(exposures[0].segment)["context"] == "desktop|direct"


def test_a_visitor_keeps_their_id_and_variant_under_a_new_public_key(shop, page):
    experiment = shop.experiment()
    page.goto(shop.page())
    [exposure] = stored(Exposure)

    variants = [{"key": "a", "weight": 1}, {"key": "b", "weight": 0}]
    lifecycle.update(experiment, by="tests", variants=variants)
    rotate_public_key(shop.project, "tests")
    page.goto(shop.page("/with-the-new-tag"))
    assert page.evaluate("liftwise.visitor()") == exposure.visitor
    assert page.evaluate(VARIANT) == "b"
