"""What a request says about who sent it: its address, and its Authorization header."""

import base64
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.requests import HTTPConnection


def host_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def ip_of(request: HTTPConnection) -> IPv4Address | IPv6Address | None:
    """None where a proxy reports something else."""
    try:
        found = ip_address(host_of(request))
    except ValueError:
        return None
    return getattr(found, "ipv4_mapped", None) or found


def login_of(request: HTTPConnection) -> tuple[str, str]:
    """The user and password of basic auth, which any client can take from its URL.

    A bearer token is a password with no user.
    """
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = base64.b64decode(value).decode().partition(":")
            return user, password
    return "", value.strip()
