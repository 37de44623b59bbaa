from fnmatch import fnmatchcase
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.delivery.targeting import context_of, explain, matches, source_of
from experiments.models.rules import Rule, parse_rules, validate_rules
from tests.support.vectors import RULES, SHOP, SOURCES


@pytest.mark.parametrize(("attribute", "operator", "values", "actual", "holds"), RULES)
def test_rules_follow_the_shared_vectors(attribute, operator, values, actual, holds):
    targeting = [{"attribute": attribute, "operator": operator, "values": values}]
    validate_rules(targeting)
    attributes = {} if actual is None else {attribute: actual}
    assert matches(parse_rules(targeting), attributes) is holds


def test_every_rule_must_hold():
    rules = [Rule("device", "is", ("mobile",)), Rule("plan", "is_set")]
    assert matches(rules, {"device": "mobile", "plan": "pro"})
    assert not matches(rules, {"device": "mobile"})


@given(st.text("ab*", min_size=1, max_size=8), st.text("ab", min_size=1, max_size=8))
def test_wildcards_agree_with_the_standard_library(pattern, text):
    assert matches([Rule("a", "is", (pattern,))], {"a": text}) == fnmatchcase(text, pattern)


def test_a_pattern_that_would_stall_a_regular_expression_is_answered():
    assert not matches([Rule("a", "is", ("*a" * 200 + "b",))], {"a": "a" * 10_000})


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("/blog/*", "It fits “/blog/*”."),
        ("/news", "The path is “/blog/a/”, not “/news/”."),
        ("other.example/*", "The domain is “shop.example”, not “other.example”."),
        ("/blog/*?b=1", "The query has no “b=1”."),
    ],
)
def test_the_tester_says_why(pattern, reason):
    [finding] = explain([Rule("url", "is", (pattern,))], {"url": f"{SHOP}/blog/a"})
    assert (finding.holds, finding.reason) == ("fits" in reason, reason)


@pytest.mark.parametrize(("query", "referrer", "source"), SOURCES)
def test_sources_follow_the_shared_vectors(query, referrer, source):
    attributes = {"url": f"{SHOP}/?{query}", "referrer": referrer, **dict(parse_qsl(query))}
    assert source_of(attributes) == source
    assert matches([Rule("source", "is", (source,))], attributes)


def test_a_source_is_not_guessed_from_nothing():
    assert source_of({"plan": "pro"}) is None


def test_a_context_joins_its_values():
    attributes = {"device": "mobile", "referrer": "", "member": True}
    names = ["device", "source", "hour", "member", "absent"]
    assert context_of(names, attributes, now=13 * 3600) == "mobile|direct|12-18|true|"
    assert context_of(["hour"], {"hour": "evening"}, now=0) == "evening"
