"""One recipient's message.

The MIME is laid out here because the standard library's generator takes longer over a message
than a mail server does.
"""

import binascii
import html
import re
from email.header import Header
from email.utils import formataddr, formatdate
from functools import lru_cache

from django.conf import settings

from experiments.integrations.email import content, links, merging
from experiments.integrations.email.content import Content
from experiments.models.campaign import Campaign, Mailer, Message, Recipient

RECIPIENT_HEADER = "X-Liftwise-Recipient"
_BOUNDARY = "=_liftwise"  # Quoted-printable text never holds "=_".
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
BLANK_PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


def contents_of(campaign: Campaign) -> dict[int, Content]:
    """By the variant's position."""
    messages = Message.objects.filter(variant__experiment=campaign.pk).select_related("variant")
    is_html = campaign.format == Campaign.Format.HTML
    return {
        m.variant.position: content.prepare(m.subject, m.body, is_html=is_html) for m in messages
    }


def own_values(recipient: Recipient) -> dict[str, str]:
    return {**recipient.fields, merging.EMAIL: recipient.address}


def tracked_values(mailer: Mailer, recipient: Recipient, said: Content) -> dict[str, str]:
    values, visitor = own_values(recipient), recipient.visitor
    values[merging.UNSUBSCRIBE] = links.url(mailer, visitor, links.UNSUBSCRIBE)
    values[content.PIXEL] = links.url(mailer, visitor, links.OPEN)
    for index in range(len(said.links)):
        values[content.link_slot(index)] = links.url(
            mailer, visitor, f"{recipient.variant}-{index}"
        )
    return values


def sample_values(campaign: Campaign, said: Content, address: str | None = None) -> dict[str, str]:
    """For previews and tests: one recipient's fields, and links that count nothing."""
    first = campaign.recipients.exclude(address="").order_by("id").first()
    unfilled = {f.name: f"[{f.written.strip()}]" for f in said.fields() if f.default is None}
    values = own_values(first) if first else {**unfilled, merging.EMAIL: "[email]"}
    values[merging.EMAIL] = address or values[merging.EMAIL]
    values[merging.UNSUBSCRIBE] = settings.LIFTWISE_URL + links.TEST_UNSUBSCRIBE_PATH
    values[content.PIXEL] = BLANK_PIXEL
    for index, source in enumerate(said.links):
        values[content.link_slot(index)] = links.target(source, values) or "#"
    return values


def subject_of(said: Content, values: dict[str, str]) -> str:
    return _CONTROL.sub(" ", merging.fill(said.subject, values)).strip()


def html_of(said: Content, values: dict[str, str]) -> str:
    return merging.fill(said.html, values, html.escape)


def compose(
    campaign: Campaign, mailer: Mailer, said: Content, values: dict[str, str], visitor: str
) -> bytes:
    lines = [
        f"From: {_sender(campaign.from_name, campaign.from_address)}",
        f"To: {values[merging.EMAIL]}",
        f"Subject: {_encoded(subject_of(said, values))}",
        f"Date: {formatdate(usegmt=True)}",
        f"Message-ID: <{visitor}@{campaign.from_address.rpartition('@')[2]}>",
        # Never folded: a folded or encoded URL breaks one-click unsubscribing.
        f"List-Unsubscribe: <{values[merging.UNSUBSCRIBE]}>",
        "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
        f"{RECIPIENT_HEADER}: {visitor}",
        "MIME-Version: 1.0",
        f'Content-Type: multipart/alternative; boundary="{_BOUNDARY}"',
    ]
    if campaign.reply_to:
        lines.append(f"Reply-To: {campaign.reply_to}")
    if mailer.configuration_set:
        lines.append(f"X-SES-CONFIGURATION-SET: {mailer.configuration_set}")
    if mailer.topic:
        lines.append(f"X-SES-MESSAGE-TAGS: {links.PARAMETER}={visitor}")
    lines += ["", _part("plain", merging.fill(said.text, values))]
    lines += [_part("html", html_of(said, values)), f"--{_BOUNDARY}--", ""]
    return "\n".join(lines).replace("\n", "\r\n").encode()


def _part(kind: str, text: str) -> str:
    return (
        f"--{_BOUNDARY}\nContent-Type: text/{kind}; charset=utf-8\n"
        "Content-Transfer-Encoding: quoted-printable\n\n"
    ) + binascii.b2a_qp(text.replace("\r", "").encode()).decode()


@lru_cache(maxsize=256)
def _sender(name: str, address: str) -> str:
    return formataddr((name, address)) if _is_plain(name) else f"{_encoded(name)} <{address}>"


@lru_cache(maxsize=256)
def _encoded(text: str) -> str:
    return text if _is_plain(text) else Header(text, "utf-8", header_name="Subject").encode()


def _is_plain(text: str) -> bool:
    """Text that looks like an encoded word must be encoded itself, to arrive as it was written."""
    return text.isascii() and len(text) <= 900 and "=?" not in text
