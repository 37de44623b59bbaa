"""Email addresses, and the keyed hashes that stand for them."""

import hmac
import re

import idna

from experiments.models.campaign import Mailer

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+{_LABEL}")
_NAMED = re.compile(r"[^<>@\r\n]*<([^<>]+)>")
MAX_LENGTH = 254


def parse(text: str) -> str | None:
    """The one address in `a@b.c` or `Name <a@b.c>`, as SMTP needs it. None if there is not one."""
    text = text.strip()
    if len(text) > 2 * MAX_LENGTH:
        return None
    named = _NAMED.fullmatch(text)
    local, _, domain = (named[1] if named else text).removeprefix("mailto:").rpartition("@")
    try:
        domain = domain.lower() if domain.isascii() else idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        return None
    address = f"{local}@{domain}"
    # Mail software may decode an encoded word, and so read another address.
    plain = len(address) <= MAX_LENGTH and "=?" not in local
    return address if plain and _ADDRESS.fullmatch(address) else None


def digest(mailer: Mailer, address: str) -> str:
    """The same for every way of capitalising an address, and different in every project."""
    return sign(mailer, f"address {address.lower()}")


def sign(mailer: Mailer, text: str) -> str:
    return hmac.digest(mailer.key.encode(), text.encode(), "sha256")[:16].hex()
