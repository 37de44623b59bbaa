"""Signed links. They need only the database, so any server answers them, also after a restore."""

import hmac
import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit, urlunsplit

from django.conf import settings

from accounts.addresses import normalise_domain, normalise_origin
from accounts.models import Project
from experiments.integrations.email import merging
from experiments.integrations.email.addresses import sign
from experiments.integrations.email.mailers import mailer_of
from experiments.models.campaign import RECIPIENT_ID, Mailer, Recipient

PARAMETER = "liftwise_recipient"
VISITOR = RECIPIENT_ID.pattern
OPEN, UNSUBSCRIBE = "open", "unsubscribe"
TEST_UNSUBSCRIBE_PATH = "/e/test"
_TOKEN = re.compile(rf"({VISITOR})/(open|unsubscribe|[0-9]{{1,2}}-[0-9]{{1,3}})/([0-9a-f]{{32}})")


def new_visitor() -> str:
    return f"e_{secrets.token_hex(12)}"


def url(mailer: Mailer, visitor: str, action: str) -> str:
    """`action` is OPEN, UNSUBSCRIBE, or a variant's position and a link's index, as `1-0`."""
    signed = f"{visitor}/{action}"
    return f"{settings.LIFTWISE_URL}/e/{signed}/{sign(mailer, signed)}"


def verify(token: str) -> tuple[Recipient, str] | None:
    """The recipient and action of a genuine link."""
    if not (found := _TOKEN.fullmatch(token)):
        return None
    visitor, action, signature = found.groups()
    recipients = Recipient.objects.select_related("campaign__experiment__project")
    if recipient := recipients.filter(visitor=visitor).first():
        mailer = mailer_of(recipient.campaign.experiment.project_id)
        if hmac.compare_digest(signature, sign(mailer, f"{visitor}/{action}")):
            return recipient, action
    return None


def target(source: str, values: dict[str, str]) -> str | None:
    """Where a link leads for one recipient. None if their fields make no web address of it."""
    filled = merging.fill_url(source, values)
    with suppress(ValueError):
        parts = urlsplit(filled)
        if parts.scheme in ("http", "https") and parts.hostname and filled.isprintable():
            return filled
    return None


def is_own_site(project: Project, address: str) -> bool:
    try:
        host, origin = normalise_domain(address), normalise_origin(address)
    except ValueError:
        return False
    in_domains = any(f".{host}".endswith(f".{domain}") for domain in project.domains)
    return in_domains or origin in project.allowed_origins


def with_recipient(address: str, visitor: str) -> str:
    parts = urlsplit(address)
    kept = [
        pair for pair in parts.query.split("&") if pair.partition("=")[0] not in ("", PARAMETER)
    ]
    return urlunsplit(parts._replace(query="&".join([*kept, f"{PARAMETER}={visitor}"])))
