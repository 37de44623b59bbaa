import pytest
from django.core.exceptions import ValidationError

from experiments.models.rules import Rule, validate_rules


def rule(attribute, operator, *values):
    return [{"attribute": attribute, "operator": operator, "values": list(values)}]


@pytest.mark.parametrize(
    ("targeting", "cause"),
    [
        ({"url": "/"}, "Expected `array`"),
        (rule("url", "resembles", "/"), "operator"),
        (rule("url", "is"), "needs a value"),
        (rule("url", "is", " "), "1 to 500 characters"),
        (rule("url", "is", "pricing"), "must start with / or a domain"),
        (rule("url", "is", "ftp://shop.example"), "must start with / or a domain"),
        (rule("url", "is", "^/blog/.*$"), "looks like a regular expression"),
        (rule("device", "is", "phone"), "not one of mobile, tablet, desktop"),
        (rule("seats", "greater_than", "many"), "“many” is not a number"),
        (rule("seats", "is", float("nan")), "not a number"),
        (rule("plan", "is_set", "pro"), "takes no value"),
        (rule("plan", "is", "a\0"), "NUL"),
        (rule("plan", "is", "\ud800"), "lone surrogate"),
        (rule("plan", "is", *["a"] * 51), "50"),
        (rule("plan", "is_set") * 21, "at most 20"),
    ],
)
def test_a_bad_rule_is_refused_with_the_cause(targeting, cause):
    with pytest.raises(ValidationError) as refusal:
        validate_rules(targeting)
    assert cause in refusal.value.messages[0]


def test_a_rule_reads_as_a_sentence():
    assert str(Rule("url", "is_not", ("/a", "/b"))) == "Page URL is not /a or /b"
