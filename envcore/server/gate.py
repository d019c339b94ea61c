"""Lets a request in if its caller is known: by being on loopback, by a token, or as a guest."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from envcore.core.errors import PlaythroughError, SignInError
from envcore.runtime import visitors
from envcore.runtime.access import GUEST
from envcore.runtime.error_reports import told
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import ASK_FOR_A_LINK, LOCAL, PASS_HEADER, TOKEN
from envcore.server.credentials import ip_of, login_of
from envcore.server.guests import COOKIE_SECONDS, Guests, setting_cookie
from envcore.server.threads import READING
from envcore.server.wire import status_of

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_COOKIE = "playthrough_token"
_OPEN_PATHS = ("/health", "/_stcore/health")
_SENDS_NOTHING = ("GET", "HEAD", "OPTIONS")

_log = logging.getLogger(__name__)


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        service: EpisodeService,
        listens_beyond_loopback: bool = False,
        own_routes: Sequence[BaseRoute] | None = None,
    ) -> None:
        """`own_routes` check their callers' rights themselves. None means that all routes do."""
        self._app, self._service, self._own_routes = app, service, own_routes
        mode = visitors.configured_mode()
        self._mode = "sign-in" if mode == "open" and listens_beyond_loopback else mode
        self._guests = Guests(service.store.signing_keys)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and scope["path"] not in _OPEN_PATHS:
            request = HTTPConnection(scope)
            try:
                if scope["type"] == "http" and scope["path"] in (SIGN_IN, SIGN_OUT):
                    answer = await READING.run(self._sign_in_or_out, request)
                else:
                    anonymous, new_cookie = await self._anonymous_pass(request)
                    send = setting_cookie(send, new_cookie) if new_cookie else send
                    scope = _with_pass(scope, await self._pass_for(request, anonymous))
            except PlaythroughError as error:
                answer = _refusal(request, error)
        await answer(scope, receive, send)

    async def _pass_for(self, request: HTTPConnection, anonymous: str | None) -> str:
        (_, sent), kept = login_of(request), request.cookies.get(_COOKIE)
        given = anonymous
        # A public demo may stand behind a proxy that sends tokens of its own.
        is_lenient = anonymous and (not sent or anonymous.startswith(GUEST))
        if token := sent or kept:
            with suppress(*[SignInError] * bool(is_lenient)):
                await READING.run(visitors.caller_of, self._service, TOKEN + token)
                given = TOKEN + token
        if not given:
            raise SignInError(f"Sign-in is required. {ASK_FOR_A_LINK}")
        if self._may_be_an_upload(request.scope):
            (await READING.run(visitors.caller_of, self._service, given)).require("manage")
        return given

    def _may_be_an_upload(self, scope: Scope) -> bool:
        """Whatever is sent to a route that is not ours, so that Streamlit may move its own."""
        if self._own_routes is None or scope.get("method", "GET") in _SENDS_NOTHING:
            return False
        return all(route.matches(scope)[0] != Match.FULL for route in self._own_routes)

    async def _anonymous_pass(self, request: HTTPConnection) -> tuple[str | None, str | None]:
        """The pass of a caller who has no token, if any, and a cookie to give them, if any."""
        if self._mode.startswith("demo"):
            return await READING.run(self._guests.identify, request)
        # However the server was started, nobody on another machine gets in without signing in.
        is_local = self._mode == "open" and (ip := ip_of(request)) and ip.is_loopback
        return LOCAL if is_local else None, None

    def _sign_in_or_out(self, request: HTTPConnection) -> Response:
        response = RedirectResponse("./", 303, {"Referrer-Policy": "no-referrer"})
        if request.scope["path"] == SIGN_OUT:
            response.delete_cookie(_COOKIE)
            return response
        token = request.query_params.get("token", "")
        visitors.caller_of(self._service, TOKEN + token)
        is_secure = request.url.scheme == "https"
        response.set_cookie(_COOKIE, token, COOKIE_SECONDS, secure=is_secure, httponly=True)
        return response


def _with_pass(scope: Scope, given: str) -> Scope:
    """In place of any that the client sent."""
    name = PASS_HEADER.encode()
    others = [header for header in scope["headers"] if header[0].lower() != name]
    return {**scope, "headers": [*others, (name, given.encode())]}


def _refusal(request: HTTPConnection, error: PlaythroughError) -> ASGIApp:
    message = told(error)
    if isinstance(error, SignInError):
        _log.warning("Sign-in failed from %s: %s", ip_of(request) or "an unknown address", error)
    if request.scope["type"] != "http":
        return WebSocketClose(1008)
    status = status_of(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(f"Playthrough\n\n{message}", status, headers)
    return JSONResponse({"detail": message}, status, headers)
