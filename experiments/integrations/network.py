"""The one way to a host that a tenant named, which must not lead into the server's own network."""

import http.client
import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urlsplit

from django.conf import settings

from accounts.addresses import DEFAULT_PORTS, normalise_origin

CONNECT_SECONDS = 5
MAX_ANSWER_BYTES = 16_384

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_UNICAST = ipaddress.ip_network("2000::/3")
# `is_global` passes these: protocol assignments, Azure's host agent, and 6to4 tunnels.
_SPECIAL = [ipaddress.ip_network(n) for n in ("192.0.0.0/24", "168.63.129.16/32", "2002::/16")]


class PrivateHostError(OSError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is on a private network. The operator can allow it in LIFTWISE_PRIVATE_HOSTS."
        )


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if address in _NAT64:
        address = ipaddress.IPv4Address(address.packed[-4:])
    if address.version == 6 and address not in _IPV6_UNICAST:
        return False
    special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not special


def is_allowed(host: str, port: int) -> bool:
    """Whether the operator has named this host."""
    name = f"[{host}]" if ":" in host else host
    allowed = {entry.strip().lower() for entry in settings.LIFTWISE_PRIVATE_HOSTS}
    return bool({name, f"{name}:{port}"} & allowed)


def is_plainly_private(host: str) -> bool:
    """Without asking DNS."""
    try:
        return not is_public(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def check_host(host: str, port: int) -> None:
    """An early refusal, for a form's sake. `connect` is the real check."""
    if is_plainly_private(host) and not is_allowed(host, port):
        raise PrivateHostError(host)


def locate(url: str) -> tuple[str, int]:
    """The host and port of a web address, or a ValueError that says what is wrong with it."""
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError("start it with https://")
    if not url.isprintable() or " " in url:
        raise ValueError("it has a space or a control character")
    origin = urlsplit(normalise_origin(url))
    return origin.hostname or "", origin.port or DEFAULT_PORTS[origin.scheme]


@contextmanager
def connect(host: str, port: int, seconds: float) -> Iterator[socket.socket]:
    """A connection that is cut after `seconds`, however slowly the other side trickles."""
    with _open(host, port) as connection, connection.dup() as handle:
        connection.settimeout(seconds)
        # TLS takes over the original socket, so the timer needs a handle of its own.
        timer = threading.Timer(seconds, _cut, [handle])
        timer.daemon = True
        timer.start()
        try:
            yield connection
        finally:
            timer.cancel()


@cache
def tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def request(
    method: str, url: str, seconds: float, body: bytes = b"", headers: Mapping[str, str] = {}
) -> Answer:
    """One exchange. No redirect is followed and no proxy is used. Any failure is an OSError."""
    host, port = locate(url)
    parts = urlsplit(url)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    client = http.client.HTTPConnection(host, port)
    client.default_port = DEFAULT_PORTS[parts.scheme]
    with connect(host, port, seconds) as connection:
        secure = parts.scheme == "https"
        client.sock = tls().wrap_socket(connection, server_hostname=host) if secure else connection
        try:
            target = quote(target, safe="%/?:@!$&'()*+,;=[]")
            client.request(method, target, body or None, {"User-Agent": "Liftwise", **headers})
            with client.getresponse() as response:
                return Answer(response.status, response.headers, response.read(MAX_ANSWER_BYTES))
        except http.client.HTTPException as error:
            raise OSError(f"No valid HTTP answer came within {seconds:g} seconds.") from error
        finally:
            client.close()


def _open(host: str, port: int) -> socket.socket:
    """Connects to the very addresses that were checked, so a second DNS answer cannot matter."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    guarded = not is_allowed(host, port)
    if guarded and not all(map(is_public, addresses)):
        raise PrivateHostError(host)
    failure = OSError(f"{host} has no address.")
    for address in addresses[:4]:
        try:
            connection = socket.create_connection((address, port), CONNECT_SECONDS)
        except OSError as error:
            failure = error
            continue
        # This machine's own public address would get behind its firewall.
        if guarded and connection.getsockname()[0] == address:
            connection.close()
            raise PrivateHostError(host)
        return connection
    raise failure


def _cut(handle: socket.socket) -> None:
    with suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)
