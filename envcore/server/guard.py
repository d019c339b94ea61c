"""Keeps pages on other sites from driving this server through a visitor's browser."""

import ipaddress
import os
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

ALLOWED_HOSTS = "PLAYTHROUGH_ALLOWED_HOSTS"
# A Hugging Face Space is told its own names, and is shown in a frame on another site.
_SPACE_HOSTS = "SPACE_HOST"


def allowed_names() -> set[str]:
    return {"localhost", *_names_in(ALLOWED_HOSTS), *_names_in(_SPACE_HOSTS)}


def _names_in(variable: str) -> set[str]:
    return {name.strip() for name in os.environ.get(variable, "").lower().split(",")} - {""}


class SameSiteGuard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._space, self._names = _names_in(_SPACE_HOSTS), allowed_names()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(Headers(scope=scope))):
            is_http = scope["type"] == "http"
            answer = JSONResponse({"detail": refusal}, 403) if is_http else WebSocketClose(1008)
        await answer(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return f"This server does not answer to that Host. Add the name to {ALLOWED_HOSTS}."
        origin = headers.get("origin")
        foreign_origin = origin is not None and origin.lower().partition("://")[2] != host
        opened_as = ("document", "iframe") if host in self._space else ("document",)
        # Images, scripts and frames carry no Origin. Following a link here is fine.
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            headers.get("sec-fetch-dest") not in opened_as
        )
        return (
            "Requests from another site's Origin are refused."
            if foreign_origin or embedded
            else None
        )

    def _is_ours(self, host: str) -> bool:
        """DNS rebinding needs a name, so a bare address is always safe."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
