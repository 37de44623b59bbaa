"""What a variant changes on a page, and what on a page triggers a goal."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

import cssselect2
import msgspec
import tinycss2
from django.core.exceptions import ValidationError

from experiments.models.fields import validate_text
from experiments.models.rules import convert, validate_url_pattern

MAX_CHANGES = 100
MAX_CHANGES_BYTES = 100_000
MAX_SELECTOR = 500
MAX_SELECTOR_BRACKETS = 20
MAX_URL = 2000

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_Property = Annotated[str, msgspec.Meta(pattern=r"^[a-zA-Z-][a-zA-Z0-9_-]*\Z")]


def validate_selector(selector: str) -> None:
    validate_text(selector)
    if not selector.strip():
        raise ValidationError("A selector is needed, such as h1 or #buy.")
    if len(selector) > MAX_SELECTOR or selector.count("(") > MAX_SELECTOR_BRACKETS:
        raise ValidationError(
            f"A selector has at most {MAX_SELECTOR} characters and "
            f"{MAX_SELECTOR_BRACKETS} pairs of brackets."
        )
    refusal = f"“{selector}” is not a valid CSS selector"
    if not _is_self_contained(selector):
        raise ValidationError(f"{refusal}: a bracket, quote or comment is out of place.")
    try:
        parts = cssselect2.compile_selector_list(selector)
    except cssselect2.SelectorError as error:
        cause = " ".join(word for word in error.args if isinstance(word, str))
        raise ValidationError(f"{refusal}: {cause}.") from error
    except Exception as error:  # cssselect2 compiles to Python, and fails in many other ways.
        raise ValidationError(f"{refusal}: it is incomplete or has too many steps.") from error
    if any(part.pseudo_element for part in parts):
        raise ValidationError(f"{refusal}: it must pick elements, not parts such as ::before.")


def _is_self_contained(css: str) -> bool:
    """Whether CSS written after this text would be read as intended."""
    *tokens, last = tinycss2.parse_component_value_list(css + ";")
    ends_early = any(token == ";" or token.type in ("error", "{} block") for token in tokens)
    return bool(last == ";") and not ends_early


def validate_page_url(url: str) -> None:
    if _scheme_of(url) not in ("http", "https") or not urlsplit(url).hostname:
        raise ValidationError(f"“{url}” must be a full address, starting with https:// or http://.")
    if re.search(r"[\s\\]", url) or not re.fullmatch(r"[\w.:\[\]-]+", urlsplit(url).netloc):
        raise ValidationError(f"“{url}” holds a space, a password or a stray character.")


def _scheme_of(url: str) -> str:
    validate_text(url)
    if not 0 < len(url.strip()) <= MAX_URL:
        raise ValidationError(f"An address has 1 to {MAX_URL} characters.")
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError as error:
        raise ValidationError(f"“{url}” is not a valid address: {error}.") from error
    return parts.scheme


class _Tagged(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    def validate(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(value := getattr(self, name), str):
                validate_text(value)


class _OnElements(_Tagged, frozen=True):
    selector: str

    def validate(self) -> None:
        super().validate()
        validate_selector(self.selector)


class Text(_OnElements, frozen=True, tag="text"):
    value: str


class Html(_OnElements, frozen=True, tag="html"):
    value: str


class Link(_OnElements, frozen=True, tag="link"):
    value: str

    def validate(self) -> None:
        super().validate()
        if _scheme_of(self.value) not in ("", "http", "https", "mailto", "tel"):
            raise ValidationError("A link is a path, or an http, https, mailto or tel address.")


class Image(_OnElements, frozen=True, tag="image"):
    value: str

    def validate(self) -> None:
        super().validate()
        if _scheme_of(self.value) not in ("", "http", "https"):
            raise ValidationError("An image is a path, or an http or https address.")


class Style(_OnElements, frozen=True, tag="style"):
    """`value` maps CSS properties to their values, which override the page's own."""

    value: dict[_Property, Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_URL)]]

    def validate(self) -> None:
        super().validate()
        for name, value in self.value.items():
            validate_text(value)
            if "!important" in value or not _is_self_contained(value):
                raise ValidationError(f"“{value}” is not a single CSS value for {name}.")


class Hide(_OnElements, frozen=True, tag="hide"):
    pass


class Move(_OnElements, frozen=True, tag="move"):
    target: str
    position: Literal["before", "after", "prepend", "append"]

    def validate(self) -> None:
        super().validate()
        validate_selector(self.target)


class Css(_Tagged, frozen=True, tag="css"):
    value: str


class JavaScript(_Tagged, frozen=True, tag="javascript"):
    """Runs once the page is parsed or, with a selector, for each `element` as it appears."""

    value: str
    selector: str = ""

    def validate(self) -> None:
        super().validate()
        if self.selector:
            validate_selector(self.selector)


class PageVisit(_Tagged, frozen=True, tag="page"):
    url: str

    def validate(self) -> None:
        validate_url_pattern(self.url)


class Click(_OnElements, frozen=True, tag="click"):
    pass


class FormSubmission(_OnElements, frozen=True, tag="form"):
    pass


class DataLayerEvent(_Tagged, frozen=True, tag="data_layer"):
    event: _Name


class Purchase(_Tagged, frozen=True, tag="purchase"):
    """A dataLayer event with dotted paths to its value and order id. The defaults are GA4's."""

    event: _Name = "purchase"
    value: _Name = "ecommerce.value"
    order_id: _Name = "ecommerce.transaction_id"


Change = Text | Html | Link | Image | Style | Hide | Move | Css | JavaScript
Trigger = PageVisit | Click | FormSubmission | DataLayerEvent | Purchase


def parse_changes(value: object) -> tuple[Change, ...]:
    changes: tuple[Change, ...] = convert(value, tuple[Change, ...])
    return changes


def parse_trigger(value: object) -> Trigger | None:
    trigger: Trigger | None = convert(value, Trigger | None)
    return trigger


def validate_changes(value: object) -> None:
    changes = parse_changes(value)
    if len(changes) > MAX_CHANGES:
        raise ValidationError(f"A variant has at most {MAX_CHANGES} changes.")
    if len(repr(changes).encode()) > MAX_CHANGES_BYTES:
        raise ValidationError(f"A variant's changes are at most {MAX_CHANGES_BYTES:,} bytes.")
    for number, change in enumerate(changes, 1):
        try:
            change.validate()
        except ValidationError as error:
            raise ValidationError(f"Change {number}: {error.messages[0]}") from error


def validate_trigger(value: object) -> None:
    if trigger := parse_trigger(value):
        trigger.validate()
