"""Evaluates targeting rules. `static/snippet/targeting.js` runs the same compiled conditions."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from experiments.models.rules import URL_ATTRIBUTES, Rule, Value, as_number, as_text

Attributes = Mapping[str, Value]

# The first row whose expression is found in its attribute's text names the source.
SOURCES = (
    ("paid", "utm_medium", r"^(cp[acmv]|ppc|paid|display|banner|retargeting)"),
    ("paid", "ad_click", r"."),  # The name of such a parameter, as the browser reports it.
    ("paid", "url", r"[?&](gclid|[gw]braid|msclkid)="),
    ("email", "utm_medium", r"mail|newsletter"),
    ("social", "utm_medium", r"social"),
    ("email", "referrer", r"^[^/]*//(mail\.|outlook\.|com\.google\.android\.gm)"),
    (
        "search",
        "referrer",
        r"^[^/]*//([^/]*\.)?(google|bing|yahoo|duckduckgo|baidu|yandex|ecosia)\.",
    ),
    (
        "social",
        "referrer",
        r"^[^/]*//([^/]*\.)?"
        r"((facebook|instagram|linkedin|pinterest|reddit|tiktok|youtube|x)\.com|t\.co)(/|$)",
    ),
    ("referral", "referrer", r"."),
    ("referral", "utm_source", r"."),
)
DAY_PARTS = ("00-06", "06-12", "12-18", "18-24")
MAX_CONTEXT_VALUE = 40

_SOURCES = [(source, name, re.compile(found)) for source, name, found in SOURCES]
_URL = re.compile(r"(?:[a-z-]+://)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)#?(.*)", re.DOTALL)
_HOST = re.compile(r"^(?:https?://)?((?:[^/?#.]{1,63}\.){1,9}[^/?#.:]{1,63})")
_UNSAFE = re.compile("[^!-~]+")


class Condition(NamedTuple):
    """A rule reduced to one of four tests, which passes if it does for any of the operands."""

    attribute: str
    test: Literal["like", "page", "above", "below"]
    operands: tuple[Any, ...]
    negated: bool


@dataclass(frozen=True)
class Finding:
    rule: Rule
    holds: bool
    reason: str


def matches(rules: Sequence[Rule], attributes: Attributes) -> bool:
    return all(_holds(condition_of(rule), attributes) for rule in rules)


def explain(rules: Sequence[Rule], attributes: Attributes) -> list[Finding]:
    """For each rule, whether it holds and a sentence that says why."""
    return [Finding(r, matches([r], attributes), _reason(r, attributes)) for r in rules]


def source_of(attributes: Attributes) -> str | None:
    """Where the visitor came from, or None if the attributes say nothing about it."""
    if "source" in attributes:
        return as_text(attributes["source"])
    for source, name, found in _SOURCES:
        if name in attributes and found.search(as_text(attributes[name])):
            return source
    return "direct" if "referrer" in attributes else None


def context_of(context_by: Sequence[str], attributes: Attributes, now: float) -> str:
    """The key of a contextual bandit's allocation, such as "mobile|search"."""
    day_part = DAY_PARTS[int(now // 21_600) % 4]
    known = {"hour": day_part, **attributes}
    return "|".join(_attribute(name, known)[:MAX_CONTEXT_VALUE] for name in context_by)


@lru_cache(maxsize=4096)
def _compile(attribute: str, operator: str, texts: tuple[str, ...]) -> Condition:
    negated = "not" in operator
    if operator in ("greater_than", "less_than"):
        limits = tuple(map(as_number, texts))
        return Condition(attribute, "above" if operator[0] == "g" else "below", limits, negated)
    if operator.endswith("set"):
        texts = ("*",)
    elif operator.endswith("contains"):
        texts = tuple(f"*{text}*" for text in texts)
    elif attribute in URL_ATTRIBUTES:
        pages = tuple(page_pattern(text, whole_site=attribute == "referrer") for text in texts)
        return Condition(attribute, "page", pages, negated)
    elif attribute == "language":
        texts += tuple(f"{text}-*" for text in texts)
    return Condition(attribute, "like", texts, negated)


def condition_of(rule: Rule) -> Condition:
    texts = tuple(_text_of(rule.attribute, value) for value in rule.values)
    return _compile(rule.attribute, rule.operator, texts)


def page_pattern(pattern: str, *, whole_site: bool = False) -> tuple[str, ...]:
    """Patterns for the host, the path, the fragment, and each required query parameter."""
    host, path, query, fragment = _URL.findall(_encoded(pattern))[0]
    if not path and (whole_site or host.endswith("*")):
        path = "*"
    if not path.endswith(("*", "/")):
        path += "/"
    parameters = [p if "=" in p else f"{p}=*" for p in query.split("&") if p]
    return (host or "*", path, fragment or "*", *parameters)


def _encoded(url: str) -> str:
    """The URL as a browser reports it, in ASCII, then in lower case."""
    url = url.strip()
    if not url.isascii() and (host := _HOST.search(url)):
        labels = host[1].lower().split(".")
        labels = [x if x.isascii() else f"xn--{x.encode('punycode').decode()}" for x in labels]
        url = url.replace(host[1], ".".join(labels), 1)
    return _UNSAFE.sub(lambda found: quote(found[0]), url).lower()


def _text_of(name: str, value: Value | None) -> str:
    return _encoded(value) if name in URL_ATTRIBUTES and isinstance(value, str) else as_text(value)


def _attribute(name: str, attributes: Attributes) -> str:
    return _text_of(name, source_of(attributes) if name == "source" else attributes.get(name))


def _holds(condition: Condition, attributes: Attributes) -> bool:
    text, test = _attribute(condition.attribute, attributes), _TESTS[condition.test]
    passes = bool(text) and any(test(text, operand) for operand in condition.operands)
    return passes != condition.negated


def _like(text: str, pattern: str) -> bool:
    """Finds the pieces between the stars from left to right; NUL marks both ends."""
    text, start = f"\0{text}\0", 0
    for piece in f"\0{pattern}\0".split("*"):
        start = text.find(piece, start)
        if start < 0:
            return False
        start += len(piece)
    return True


def _page_difference(url: str, pattern: Sequence[str]) -> str:
    """The first way in which the URL differs from the pattern, or ""."""
    host, path, query, fragment = _URL.findall(url)[0]
    parts = {"domain": host, "path": path.removesuffix("/") + "/", "part after #": fragment}
    for (name, part), wanted in zip(parts.items(), pattern, strict=False):
        if not _like(part, wanted):
            return f"the {name} is “{part}”, not “{wanted}”"
    for wanted in pattern[3:]:
        if not any(_like(parameter, wanted) for parameter in query.split("&")):
            return f"the query has no “{wanted}”"
    return ""


_TESTS: dict[str, Callable[[str, Any], bool]] = {
    "like": _like,
    "page": lambda url, pattern: not _page_difference(url, pattern),
    "above": lambda text, limit: as_number(text) > limit,
    "below": lambda text, limit: as_number(text) < limit,
}


def _reason(rule: Rule, attributes: Attributes) -> str:
    condition, text = condition_of(rule), _attribute(rule.attribute, attributes)
    if not text:
        return "It is not set."
    if condition.test != "page":
        return f"It is “{text}”."
    differences = [_page_difference(text, pattern) for pattern in condition.operands]
    if all(differences):
        return "; ".join(dict.fromkeys(differences)).capitalize() + "."
    return f"It fits “{rule.values[differences.index('')]}”."
