"""Targeting rules: who an experiment is for.

A pattern's only special character is `*`. There are no regular expressions, so no pattern can make
a match slow.
"""

import math
import re
from typing import Annotated, Any, Literal

import msgspec
from django.core.exceptions import ValidationError

from experiments.models.fields import validate_text

MAX_RULES = 20
MAX_VALUES = 50
MAX_PATTERN = 500

Operator = Literal[
    "is", "is_not", "contains", "not_contains", "greater_than", "less_than", "is_set", "is_not_set"
]
OPERATORS: dict[Operator, str] = {
    "is": "is",
    "is_not": "is not",
    "contains": "contains",
    "not_contains": "does not contain",
    "greater_than": "is greater than",
    "less_than": "is less than",
    "is_set": "is set",
    "is_not_set": "is not set",
}
BUILT_IN_ATTRIBUTES = {
    "url": "Page URL",
    "device": "Device",
    "language": "Language",
    "referrer": "Referrer",
    "source": "Traffic source",
    "returning": "Returning visitor",
    "utm_source": "UTM source",
    "utm_medium": "UTM medium",
    "utm_campaign": "UTM campaign",
    "utm_term": "UTM term",
    "utm_content": "UTM content",
}
CHOICES = {
    "device": ("mobile", "tablet", "desktop"),
    "source": ("direct", "search", "social", "email", "paid", "referral"),
    "returning": ("true", "false"),
}
URL_ATTRIBUTES = ("url", "referrer")

Value = str | float | bool

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?")
_PATTERN_HOST = re.compile(r"(?:https?://)?([^/?#]*)", re.IGNORECASE)
_HOST = re.compile(r"[\w*.-]+(:[\d*]+)?")


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Holds if the attribute fits any of the values; for a negative operator, none of them."""

    attribute: Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
    operator: Operator
    values: Annotated[tuple[Value, ...], msgspec.Meta(max_length=MAX_VALUES)] = ()

    def __str__(self) -> str:
        name = BUILT_IN_ATTRIBUTES.get(self.attribute, self.attribute)
        values = " or ".join(v if isinstance(v, str) else as_text(v) for v in self.values)
        return f"{name} {OPERATORS[self.operator]} {values}".rstrip()


def as_text(value: Value | None) -> str:
    """The form in which values are compared, as JavaScript would write it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip().lower()


def as_number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def convert(value: object, shape: Any) -> Any:
    """Typed structs from JSON data, or a ValidationError that says where it does not fit."""
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise ValidationError(str(error)) from error


def validate_url_pattern(pattern: str) -> None:
    validate_text(pattern)
    if len(pattern) > MAX_PATTERN:
        raise ValidationError(f"A URL pattern is at most {MAX_PATTERN} characters.")
    if pattern.startswith("^") or re.search(r"\\|\(\.[*+]\)|/\.[*+]|\$$", pattern):
        raise ValidationError(f"“{pattern}” looks like a regular expression. Use * for any text.")
    host = _PATTERN_HOST.findall(pattern.strip())[0]
    is_domain = _HOST.fullmatch(host) and re.search(r"[.:]|^\*$|^localhost$", host)
    if not (is_domain or re.match("/(?!/)", pattern.strip())):
        raise ValidationError(
            f"“{pattern}” must start with / or a domain, as /pricing and example.com/blog/* do."
        )


def parse_rules(value: object) -> tuple[Rule, ...]:
    rules: tuple[Rule, ...] = convert(value, tuple[Rule, ...])
    return rules


def validate_rules(value: object) -> None:
    rules = parse_rules(value)
    if len(rules) > MAX_RULES:
        raise ValidationError(f"An experiment has at most {MAX_RULES} targeting rules.")
    for number, rule in enumerate(rules, 1):
        try:
            _validate_rule(rule)
        except ValidationError as error:
            raise ValidationError(f"Rule {number}: {error.messages[0]}") from error


def _validate_rule(rule: Rule) -> None:
    validate_text(rule.attribute)
    label = OPERATORS[rule.operator]
    if rule.operator in ("is_set", "is_not_set"):
        if rule.values:
            raise ValidationError(f"“{label}” takes no value.")
    elif not rule.values:
        raise ValidationError(f"“{label}” needs a value.")
    for value in rule.values:
        _validate_value(rule, value)


def _validate_value(rule: Rule, value: Value) -> None:
    text = as_text(value)
    validate_text(text)
    if not 0 < len(text) <= MAX_PATTERN:
        raise ValidationError(f"A value has 1 to {MAX_PATTERN} characters.")
    is_comparison = rule.operator in ("greater_than", "less_than")
    if (is_comparison or isinstance(value, float)) and not math.isfinite(as_number(text)):
        raise ValidationError(f"“{value}” is not a number.")
    if rule.operator in ("is", "is_not"):
        if rule.attribute in URL_ATTRIBUTES:
            validate_url_pattern(str(value))
        choices = CHOICES.get(rule.attribute)
        if choices and text not in choices:
            raise ValidationError(f"“{value}” is not one of {', '.join(choices)}.")
