"""Speaking to a project's mail server, and knowing for each message whether it went."""

import io
import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from accounts import encryption
from experiments.integrations import network
from experiments.models.campaign import Mailer

MAX_REPLY_BYTES = 1_000_000
_SERVER_BUSY = (421, 454)  # SES throttles with 454.
_NO_SUCH_ADDRESS = re.compile(r"\b5\.1\.(1|2|3|6|10)\b")  # RFC 3463 and RFC 7505.


class Outcome(Enum):
    SENT = auto()
    UNKNOWN = auto()  # The server may have taken it. With all the rest, it certainly did not.
    BOUNCED = auto()
    REFUSED = auto()
    DEFERRED = auto()
    SERVER_BUSY = auto()
    SERVER_REFUSES = auto()


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str


class ServerError(Exception):
    """No session could be opened."""

    def __init__(self, text: str, *, lasting: bool) -> None:
        super().__init__(text)
        self.lasting = lasting


class _Replies(io.BufferedReader):
    """smtplib would gather the lines of an endless reply until memory ran out."""

    allowance = MAX_REPLY_BYTES

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        self.allowance -= len(line)
        return line if self.allowance > 0 else b""


class Session(smtplib.SMTP):
    def getreply(self) -> tuple[int, bytes]:
        if self.file is None and self.sock:
            raw: Any = self.sock.makefile("rb", buffering=0)
            self.file = _Replies(raw)
        if isinstance(self.file, _Replies):
            self.file.allowance = MAX_REPLY_BYTES
        return super().getreply()

    def deliver(self, sender: str, to: str, message: bytes) -> Reply:
        """The reply is without the address: it may go into an alert, and outlast an erasure."""
        reply = self._exchange(sender, to, message)
        if reply.outcome == Outcome.SENT:
            return reply
        return Reply(reply.outcome, re.sub(re.escape(to), "the recipient", reply.text, flags=re.I))

    def _exchange(self, sender: str, to: str, message: bytes) -> Reply:
        try:
            code, text = self.docmd("MAIL", f"FROM:<{sender}>")
            if code != 250:
                lasting = code >= 500
                return _reply(
                    Outcome.SERVER_REFUSES if lasting else Outcome.SERVER_BUSY, code, text
                )
            code, text = self.docmd("RCPT", f"TO:<{to}>")
        except OSError as error:
            return Reply(Outcome.SERVER_BUSY, _describe(error))
        if code not in (250, 251):
            return self._turned_down(code, text)
        try:
            code, text = self.data(message)
        except smtplib.SMTPDataError as error:
            return self._turned_down(error.smtp_code, error.smtp_error)
        except OSError as error:
            return Reply(Outcome.UNKNOWN, _describe(error))
        if 400 <= code < 600:
            return self._turned_down(code, text)
        return _reply(Outcome.SENT if 200 <= code < 300 else Outcome.UNKNOWN, code, text)

    def _turned_down(self, code: int, text: bytes | str) -> Reply:
        with suppress(OSError):
            self.rset()
        if code in _SERVER_BUSY:
            return _reply(Outcome.SERVER_BUSY, code, text)
        if code < 500:
            return _reply(Outcome.DEFERRED, code, text)
        reply = _reply(Outcome.REFUSED, code, text)
        return Reply(Outcome.BOUNCED, reply.text) if _NO_SUCH_ADDRESS.search(reply.text) else reply


@contextmanager
def session(mailer: Mailer, seconds: float) -> Iterator[Session]:
    """A signed-in session that is cut after `seconds`. Raises ServerError if there is none."""
    opened = False
    try:
        with (
            network.connect(mailer.hostname, mailer.port, seconds) as connection,
            closing(Session(local_hostname=_own_name())) as client,
        ):
            client.sock = connection
            _greet(client, mailer)
            opened = True
            yield client
            with suppress(OSError):
                client.quit()
    except encryption.LostSecretError:
        cause = "The password was stored under another LIFTWISE_SECRET_KEY. Enter it again."
        raise ServerError(cause, lasting=True) from None
    except OSError as error:
        if opened:
            raise
        raise ServerError(
            f"{mailer.host}: {_describe(error)}", lasting=_is_lasting(error)
        ) from None


def _greet(client: Session, mailer: Mailer) -> None:
    client._host = mailer.hostname  # type: ignore[attr-defined]  # STARTTLS verifies this name.
    if mailer.security == Mailer.Security.TLS and client.sock:
        client.sock = network.tls().wrap_socket(client.sock, server_hostname=mailer.hostname)
    code, text = client.getreply()
    if code != 220:
        raise smtplib.SMTPConnectError(code, text)
    if mailer.security == Mailer.Security.STARTTLS:
        client.starttls(context=network.tls())
    client.ehlo_or_helo_if_needed()
    if mailer.username:
        client.login(mailer.username, encryption.decrypt(mailer.password))


def _own_name() -> str:
    host = urlsplit(settings.LIFTWISE_URL).hostname or ""
    return f"[IPv6:{host}]" if ":" in host else f"[{host}]" if host[-1].isdigit() else host


def _is_lasting(error: OSError) -> bool:
    """Whether it needs a person to change a setting."""
    if isinstance(error, smtplib.SMTPResponseException):
        return error.smtp_code >= 500
    settled = network.PrivateHostError, ssl.SSLCertVerificationError, smtplib.SMTPNotSupportedError
    return isinstance(error, settled)


def _describe(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPResponseException):
        return _reply(Outcome.REFUSED, error.smtp_code, error.smtp_error).text
    return str(error)


def _reply(outcome: Outcome, code: int, text: bytes | str) -> Reply:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return Reply(outcome, " ".join(f"{code} {words[:300]}".replace("\0", "").split()))
