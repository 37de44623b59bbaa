from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.models.changes import (
    validate_changes,
    validate_page_url,
    validate_selector,
    validate_trigger,
)


@pytest.mark.parametrize(
    "selector",
    [
        "h1",
        "#a > .b, p",
        'a[href$=".pdf" i]',
        r".md\:flex",
        "li:nth-child(2):not(.x)",
        "a:has(> b)",
    ],
)
def test_a_selector_that_browsers_know_is_accepted(selector):
    assert validate_selector(selector) is None


def change(kind, value, selector="h1"):
    return [{"type": kind, "selector": selector, "value": value}]


@pytest.mark.parametrize(
    ("validate", "value", "cause"),
    [
        (validate_selector, " ", "A selector is needed"),
        (validate_selector, "a[href", "bracket"),
        (validate_selector, "a{}body", "bracket"),
        (validate_selector, "a /* b", "comment"),
        (validate_selector, "a >", "expected a compound selector"),
        (validate_selector, "p:contains(Buy)", "Unknown pseudo-class contains"),
        (validate_selector, "p::before", "must pick elements"),
        (validate_selector, ":not(" * 30 + "a" + ")" * 30, "20 pairs"),
        (validate_selector, "a " * 240, "too many steps"),
        (validate_page_url, "javascript:alert(1)", "https://"),
        (validate_page_url, "/pricing", "full address"),
        (validate_page_url, "https://shop.example:x/", "not a valid address"),
        (validate_page_url, "https://a:b@shop.example/", "password"),
        (validate_page_url, "https://shop.example/a b", "space"),
        (validate_changes, change("blink", ""), "type"),
        (validate_changes, change("text", "a", "#1"), "Change 1: “#1”"),
        (validate_changes, change("text", "\0"), "NUL"),
        (validate_changes, change("link", " javascript:alert(1)"), "A link is"),
        (validate_changes, change("image", "file:///a.png"), "An image is"),
        (validate_changes, change("style", {"color": "red}a{top:0"}), "single CSS value"),
        (validate_changes, change("style", {"a:b": "red"}), "regex"),
        (validate_changes, change("html", "x" * 100_001), "100,000 bytes"),
        (validate_changes, change("text", "a") * 101, "at most 100 changes"),
        (validate_trigger, {"type": "click"}, "selector"),
        (validate_trigger, {"type": "page", "url": "thanks"}, "must start with /"),
        (validate_trigger, {"type": "data_layer", "event": ""}, "event"),
    ],
)
def test_bad_input_is_refused_with_the_cause(validate, value, cause):
    with pytest.raises(ValidationError) as refusal:
        validate(value)
    assert cause in refusal.value.messages[0]


PIECES = [*"a1#.,>+~*|[]()=\"'\\ -", ":not(", ":has(", ":nth-child(", ":lang(", " of ", "2n", "::"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_selector_crashes_the_validator(selector):
    with suppress(ValidationError):
        assert validate_selector(selector) is None
