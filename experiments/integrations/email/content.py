"""Turns a variant's subject and body into patterns, with a slot for each tracked link."""

import html
import re
from dataclasses import dataclass
from functools import partial

from experiments.integrations.email import merging
from experiments.integrations.email.merging import FIELD, Field, MergeError, Pattern, slot

MAX_LINKS = 200
PIXEL = slot("pixel")

# A tag's end is optional, so that no text is scanned twice whatever the input.
_TAG = re.compile(r"""<(/?[A-Za-z][\w:-]*)(?:[^<>"']|"[^"]*"|'[^']*')*+>?""")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+("[^"]*"|'[^']*'|[^\s"'>]+)""")
_URL = re.compile(r"""https?://(?:\{\{[^{}]*\}\}|[^\s<>"{}])+""", re.IGNORECASE)
_LINKING = {"a", "area", "v:roundrect", "v:rect"}  # The last two are Outlook's buttons.
_MERGEABLE = {"href", "src", "alt", "title"}
_CODE = {"style", "script"}
_BREAKS = {"br", "/p", "/div", "/tr", "/li", "/h1", "/h2", "/h3", "/h4", "/table", "hr"}
_FOOTER = '<p style="font-size:12px"><a href="{{unsubscribe_url}}">Unsubscribe</a></p>'


@dataclass(frozen=True)
class Content:
    subject: Pattern
    text: Pattern
    html: Pattern
    links: list[str]

    def fields(self) -> list[Field]:
        """The merge fields that need a column."""
        patterns = [self.subject, self.html, *map(merging.parse, self.links)]
        fields = (part for pattern in patterns for part in pattern if isinstance(part, Field))
        built_in = (merging.EMAIL, merging.UNSUBSCRIBE)
        return [field for field in fields if field.written and field.name not in built_in]


def prepare(subject: str, body: str, *, is_html: bool) -> Content:
    links: list[str] = []
    body = re.sub(r"\r\n?", "\n", body)
    text, markup = _from_html(body, links) if is_html else _from_text(body, links)
    # A field inside a comment would satisfy the eye of a program only.
    if not any(map(_is_unsubscribe, FIELD.finditer(text))):
        text += "\n\nUnsubscribe: {{unsubscribe_url}}"
        markup = _append(markup, _FOOTER)
    markup = _append(markup, f'<img src="{PIXEL}" width="1" height="1" alt="">')
    return Content(merging.parse(subject), merging.parse(text), merging.parse(markup), links)


def link_slot(index: int) -> str:
    return slot(f"link{index}")


def _track(url: str, links: list[str]) -> str:
    if url not in links:
        if len(links) == MAX_LINKS:
            raise MergeError(f"A message has at most {MAX_LINKS} different links.")
        merging.parse(url)
        links.append(url)
    return link_slot(links.index(url))


def _is_unsubscribe(field: re.Match[str]) -> bool:
    return merging.parse(field[0])[1][0] == merging.UNSUBSCRIBE


def _append(markup: str, extra: str) -> str:
    end = re.search("</body", markup, re.IGNORECASE)
    at = end.start() if end else len(markup)
    return markup[:at] + extra + markup[at:]


def _from_text(body: str, links: list[str]) -> tuple[str, str]:
    def track(found: re.Match[str]) -> str:
        url = found[0].rstrip(".,;:!?'" + ")" * ("(" not in found[0]))
        return _track(url, links) + found[0][len(url) :]

    def mark_up(found: re.Match[str]) -> str:
        if field := FIELD.fullmatch(found[0]):
            return f'<a href="{field[0]}">{field[0]}</a>' if _is_unsubscribe(field) else field[0]
        return "<br>\n" if found[0] == "\n" else html.escape(found[0])

    text = _URL.sub(track, body)
    markup = re.sub(f"{FIELD.pattern}|[<>&\n]", mark_up, text)
    for index, url in enumerate(links):
        shown = html.escape(url.partition("://")[2].partition("?")[0])
        markup = markup.replace(link_slot(index), f'<a href="{link_slot(index)}">{shown}</a>')
    return text, f"<html><body>{markup}</body></html>"


def _from_html(body: str, links: list[str]) -> tuple[str, str]:
    if re.search(r"<[/!]?\{\{", body):
        raise MergeError("A merge field cannot follow <. Write &lt; for that sign.")
    markup: list[str] = []
    text: list[str] = []
    position, inside, href = 0, "", ""
    for tag in _TAG.finditer(f"{body}<br>"):
        between, position = tag.string[position : tag.start()], tag.end()
        if inside in _CODE and "{{" in between:
            raise MergeError(f"A merge field cannot stand inside <{inside}>.")
        name, rewritten = tag[1].lower(), _rewrite(tag, links)
        markup += [between, rewritten]
        text.append("" if inside else re.sub(r"\s+", " ", between))
        if name == "a":
            href = _href(rewritten)
        elif name == "/a" and href:
            text.append(f" ({href})")
        elif name in (*_CODE, "title") or name == f"/{inside}":
            inside = "" if name[0] == "/" else name
        text.append("\n" if name in _BREAKS else "")
    plain = html.unescape(re.sub(r"<!--.*?(?:-->|\Z)|<![^<>]*>", "", "".join(text), flags=re.S))
    lines = filter(None, map(str.strip, plain.split("\n")))
    return "\n\n".join(lines), "".join(markup).removesuffix("<br>")


def _href(tag: str) -> str:
    values = (found[2] for found in _ATTRIBUTE.finditer(tag) if found[1].lower() == "href")
    return next(values, "").strip("\"'")


def _rewrite(tag: re.Match[str], links: list[str]) -> str:
    if "{{" in _ATTRIBUTE.sub("", tag[0]) or not tag[0].endswith(">"):
        raise MergeError(f"The tag “{tag[0][:40]}” is not closed, or has a field outside quotes.")
    return _ATTRIBUTE.sub(partial(_attribute, tag[1].lower(), links), tag[0])


def _attribute(tag: str, links: list[str], found: re.Match[str]) -> str:
    name, value = found[1].lower(), found[2]
    quoted = value[0] in "\"'"
    if "{{" in value and not (quoted and name in _MERGEABLE):
        raise MergeError("In a tag, a merge field goes in quotes, in href, src, alt or title.")
    if name != "href" or tag not in _LINKING:
        return found[0]
    # Only a whole entity is one here: in a URL, &copy=1 is a parameter.
    url = re.sub(
        r"&#?\w+;", lambda entity: html.unescape(entity[0]), value[1:-1] if quoted else value
    )
    url = re.sub(r"[\t\n]", "", url.strip())
    field = FIELD.match(url)
    if _URL.match(url) or (field and not _is_unsubscribe(field)):
        return f'href="{_track(url, links)}"'
    return found[0]
