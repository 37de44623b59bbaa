"""Origins and domains, spelled the way a browser reports them."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

import idna

DEFAULT_PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")


def normalise_origin(text: str) -> str:
    """Lower-case `scheme://host[:port]` of a site's address, or a ValueError that says why not."""
    url = _split(text)
    host = _host(url)
    if not url.scheme and ("." not in host or _is_ip_address(host)):
        raise ValueError("start it with http:// or https://")
    scheme = url.scheme or "https"
    if scheme not in DEFAULT_PORTS:
        raise ValueError("start it with http:// or https://")
    port = "" if url.port in (None, DEFAULT_PORTS[scheme]) else f":{url.port}"
    return f"{scheme}://{host}{port}"


def normalise_domain(text: str) -> str:
    """The host of an address. It stands for its subdomains too, so a wildcard adds nothing."""
    return _host(_split(text.strip().removeprefix("*").removeprefix(".")))


def _split(text: str) -> SplitResult:
    text = text.strip()
    url = urlsplit(text if re.match(r"(\w+:)?//", text) else f"//{text}")
    if url.username is not None:
        raise ValueError("leave out the part before @")
    return url


def _host(url: SplitResult) -> str:
    host = url.hostname or ""
    if "*" in host:
        raise ValueError("list each site, without a wildcard")
    if ":" in host:
        return f"[{ipaddress.IPv6Address(host).compressed}]"
    if not host.isascii():
        host = idna.encode(host, uts46=True).decode()
    if len(host) > 253 or not HOST.fullmatch(host):
        raise ValueError("it has no valid host name")
    return host


def _is_ip_address(host: str) -> bool:
    return host.startswith("[") or host.replace(".", "").isdigit()
