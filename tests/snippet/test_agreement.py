"""The browser and the server give the same answers."""

import json
from urllib.parse import parse_qsl

import pytest

from experiments.delivery import hashing, targeting
from experiments.delivery.runtime import minified, read
from experiments.models import Exposure
from experiments.models.rules import Rule
from tests.support.shop import rule, stored
from tests.support.vectors import HASHES, RULES, SOURCES


def call(page, files, function, cases):
    """Runs a function of the minified sources on each case's arguments."""
    source = "\n".join(map(read, files))
    setup = "const config = {domains: []}; let contextOf;"
    page.add_script_tag(content=minified(f"(() => {{{setup}{source}; window.f = {function}}})()"))
    return page.evaluate("(cases) => JSON.parse(cases).map((c) => f(...c))", json.dumps(cases))


def test_draws_follow_the_shared_vectors(page):
    draws = call(page, ["hash"], "fraction", [case[:3] for case in HASHES])
    assert draws == [case[3] / 2**32 for case in HASHES]


def test_ids_with_emoji_or_accents_get_the_same_variant(page):
    weights = [0.1, 0, 0.3, 0.6, 0]
    cases = [("salt", f"{name}{n}", weights) for name in ("é", "🙂", "") for n in range(500)]
    assert call(page, ["hash"], "choose", cases) == [hashing.choose(*case) for case in cases]


def test_rules_follow_the_shared_vectors(page):
    cases = [
        ([targeting.condition_of(Rule(name, operator, tuple(values)))], {name: actual})
        for name, operator, values, actual, _ in RULES
    ]
    answers = call(page, ["attributes", "targeting"], "matches", cases)
    assert [case for case, holds in zip(RULES, answers, strict=True) if holds != case[4]] == []


def test_contexts_agree(page):
    page.clock.set_fixed_time(13 * 3600)
    names, known = ["device", "hour", "plan", "seats", "no"], {"plan": "É🙂" * 30, "seats": 2.0}
    cases = [({"contextBy": names}, known)]
    expected = targeting.context_of(names, known, 13 * 3600)
    assert call(page, ["attributes", "context"], "contextOf", cases) == [expected]


def test_sources_follow_the_shared_vectors(shop, new_page):
    for source in {source for *_, source in SOURCES}:
        shop.experiment(key=source, variant={}, targeting=[rule("source", "is", source)])
    url = shop.page()
    for query, referrer, source in SOURCES:
        page = new_page()
        page.add_init_script(
            f"Object.defineProperty(document, 'referrer', {{value: {referrer!r}}})"
        )
        page.goto(f"{url}?{query}")
        assert page.evaluate("(key) => liftwise.variant(key)", source) == "b", (query, referrer)
        page.close()


@pytest.mark.parametrize("query", ["gclid=abc", "utm_medium=email"])
def test_the_collector_works_out_the_source_of_the_landing_page(shop, page, query):
    shop.experiment(targeting=[rule("url", "is", "/second")])
    page.goto(f"{shop.page()}?{query}")
    page.goto(shop.page("/second"))
    source = targeting.source_of({"url": f"/?{query}", **dict(parse_qsl(query))})
    assert json.loads(stored(Exposure)[0].segment)["source"] == source
