"""Tells a demo's guests apart: a browser by a signed cookie, a program by a key that it chose."""

import os
import secrets
from functools import cached_property
from hashlib import blake2b, sha256
from ipaddress import IPv6Address, IPv6Network

from itsdangerous import Signer
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import Message, Send

from envcore.runtime.access import GUEST, GUEST_KEY_HEADER, UNIDENTIFIED_GUEST
from envcore.runtime.visitors import guest_pass
from envcore.server.credentials import host_of, ip_of, login_of
from envcore.store.accounts.signing_keys import SigningKeys

COOKIE_SECONDS = 90 * 24 * 3600
SHARED_SALT = "PLAYTHROUGH_WORKERS_SALT"
"""Set for a server's workers, so that a guest is the same guest to each."""
_COOKIE = "playthrough_guest"
_KEY_USER = "guest-key"


class Guests:
    def __init__(self, keys: SigningKeys) -> None:
        self._keys = keys
        # Never stored, since an address must not be recoverable from the store.
        self._salt = os.environ.get(SHARED_SALT, "").encode() or secrets.token_bytes(16)

    def identify(self, request: HTTPConnection) -> tuple[str, str | None]:
        """Their pass, and a Set-Cookie header for a browser that came without a good cookie."""
        name, new_cookie = self._name_of(request)
        address = _digest(_network_of(request), self._salt)
        return guest_pass(name, address), new_cookie and _cookie_header(request, new_cookie)

    def _name_of(self, request: HTTPConnection) -> tuple[str, str | None]:
        # A key comes first: it was sent on purpose, and a cookie may just have been kept.
        if key := _key_of(request):
            return f"{GUEST}key:{_digest(key)}", None
        sent = request.cookies.get(_COOKIE)
        if sent is None:
            # A new cookie counts only once it comes back, since this client may keep none.
            name = UNIDENTIFIED_GUEST + _digest(host_of(request), self._salt)
            return name, self._new_cookie() if _opens_a_page(request) else None
        cookie = sent if self._signer.validate(sent) else self._new_cookie()
        return f"{GUEST}cookie:{_digest(cookie)}", None if cookie == sent else cookie

    def _new_cookie(self) -> str:
        return self._signer.sign(secrets.token_hex(16)).decode()

    @cached_property
    def _signer(self) -> Signer:
        """Not made at start, so that a store which nobody has used stays empty for a restore."""
        return Signer(self._keys.get(_COOKIE), digest_method=sha256)


def setting_cookie(send: Send, cookie: str) -> Send:
    async def send_with_cookie(message: Message) -> None:
        if message["type"] in ("http.response.start", "websocket.accept"):
            message.setdefault("headers", [])
            headers = MutableHeaders(scope=message)
            headers.append("Set-Cookie", cookie)
            # A proxy that kept this reply would give everyone the same cookie.
            headers["Cache-Control"] = "no-store"
        await send(message)

    return send_with_cookie


def _opens_a_page(request: HTTPConnection) -> bool:
    """A program gets no cookie: it would become another guest between two of its calls."""
    # Not text/html, which Java's client accepts by default.
    accepted = request.headers.get("accept", "")
    return request.scope.get("method") == "GET" and "application/xhtml+xml" in accepted


def _cookie_header(request: HTTPConnection, value: str) -> str:
    """Written out, as Starlette can set Partitioned only from Python 3.14."""
    # A frame on another site keeps only a partitioned cookie, and that needs HTTPS. Browsers say
    # "iframe" only where they count the connection as secure, whatever a proxy passes on.
    is_secure = request.url.is_secure or request.headers.get("sec-fetch-dest") == "iframe"
    sites = "SameSite=None; Secure; Partitioned" if is_secure else "SameSite=Lax"
    return f"{_COOKIE}={value}; HttpOnly; Path=/; Max-Age={COOKIE_SECONDS}; {sites}"


def _key_of(request: HTTPConnection) -> str:
    user, password = login_of(request)
    return request.headers.get(GUEST_KEY_HEADER) or (password if user == _KEY_USER else "")


def _network_of(request: HTTPConnection) -> str:
    """Over IPv6 a room shares a /64, and one machine can take any address in it."""
    found = ip_of(request)
    if isinstance(found, IPv6Address):
        return str(IPv6Network((int(found), 64), strict=False))
    return str(found or host_of(request))


def _digest(text: str, salt: bytes = b"") -> str:
    return blake2b(text.encode(), digest_size=16, key=salt).hexdigest()
