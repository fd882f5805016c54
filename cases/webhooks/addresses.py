"""Where a webhook may be sent. An admin's URL must not become a way into the server's own network."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx2
from django.conf import settings

Address = IPv4Address | IPv6Address

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Older releases of Python 3.11 take some of these for public.
PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")


class AddressRefusedError(ValueError):
    pass


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in PROTOCOL_ASSIGNMENTS
    translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
    if inner := address.ipv4_mapped or address.sixtofour or translated:
        return is_public(inner)
    return address.is_global and address in GLOBAL_UNICAST


def check(address: Address, *, scheme: str, allowed: Iterable[IPv4Network | IPv6Network]) -> None:
    if any(address in network for network in allowed):
        return
    if not is_public(address):
        raise AddressRefusedError(
            f"{address} is a private address. The operator can allow it with SENTRYDESK_WEBHOOK_NETWORKS."
        )
    if scheme != "https":
        raise AddressRefusedError("A public address needs https.")


def parse(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise AddressRefusedError(f"This is not a URL: {error}") from error
    if url.scheme not in ("http", "https") or not url.raw_host or not 0 <= (url.port or 0) <= 65535:
        raise AddressRefusedError("The URL must look like https://payments.example.com/hooks.")
    if url.userinfo:
        raise AddressRefusedError("The URL must hold no username or password: the signature proves who sent it.")
    return url


def permitted_addresses(url: httpx2.URL) -> list[str]:
    """Connect to these and not to the name, which may resolve to another address a moment later."""
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise AddressRefusedError(f"The name {url.raw_host.decode()} does not resolve.") from error
    addresses = list(dict.fromkeys(str(socket_address[0]) for *_, socket_address in found))
    for address in addresses:
        check(ip_address(address), scheme=url.scheme, allowed=settings.WEBHOOK_NETWORKS)
    return addresses
