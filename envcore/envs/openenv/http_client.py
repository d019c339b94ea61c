"""Requests to someone else's server, with the operator's token for it."""

import json
import os
import socket
import ssl
from http.client import HTTPException
from http.cookiejar import CookieJar
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPRedirectHandler, Request, build_opener

from envcore.core.data import MAX_NESTING, Json, nearest_json, parse_json, plain
from envcore.core.errors import InvalidInputError, ServerError, TooLargeError

MOST_BYTES = 16 * 1024 * 1024


class LargeReplyError(ServerError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} answers with over {MOST_BYTES // 2**20} MB, or with data that is nested more "
            f"than {MAX_NESTING} levels deep, which is past the limit."
        )


class Answer(NamedTuple):
    status: int
    body: Any
    """None where it is not JSON."""

    @property
    def is_ok(self) -> bool:
        return 200 <= self.status < 300


def token_setting(name: str) -> str:
    return f"PLAYTHROUGH_TOKEN_{name.upper().replace('-', '_')}"


def sign_in_headers(name: str) -> dict[str, str]:
    token = os.environ.get(token_setting(name), "").strip().removeprefix("Bearer ")
    if not (token.isascii() and token.isprintable()):
        raise ServerError(f"{token_setting(name)} holds characters that no token has.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def refusal_of_sign_in(name: str) -> ServerError:
    if sign_in_headers(name):
        return ServerError(f"{name} does not accept the token in {token_setting(name)}.")
    return ServerError(
        f"{name} needs a token. Set {token_setting(name)} to it where Playthrough is started."
    )


def without_the_token(name: str, text: str) -> str:
    """A server may quote it in an error, which would be stored."""
    token = sign_in_headers(name).get("Authorization", "").removeprefix("Bearer ")
    return text.replace(token, "[token]") if token else text


class _NoRedirects(HTTPRedirectHandler):
    """One could take the token to another host."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


class HttpClient:
    """It keeps cookies, by which some servers tell their sessions apart."""

    def __init__(self, name: str, url: str, timeout: float) -> None:
        self.name, self.url, self._timeout = name, url, timeout
        self._opener = build_opener(_NoRedirects, HTTPCookieProcessor(CookieJar()))

    def ask(
        self,
        path: str,
        body: Json | None = None,
        query: Json | None = None,
        headers: Json | None = None,
    ) -> Answer:
        """A POST if it has a body. Raises ServerError if there is no answer, or no admission."""
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in (query or {}).items()}
        request = Request(
            self.url + path + f"?{urlencode(texts)}" * bool(texts),
            None if body is None else json.dumps(body).encode(),
            {"Content-Type": "application/json", **(headers or {}), **sign_in_headers(self.name)},
        )
        try:
            try:
                response = self._opener.open(request, timeout=self._timeout)
            except HTTPError as error:
                response = error
            with response:
                content = response.read(MOST_BYTES + 1)
        except (OSError, HTTPException, ValueError) as error:
            raise ServerError(self._why_silent(error)) from None
        if response.status in (401, 403):
            raise refusal_of_sign_in(self.name)
        if len(content) > MOST_BYTES:
            raise LargeReplyError(self.name)
        if 300 <= response.status < 400:
            return Answer(response.status, response.headers.get("Location"))
        try:
            return Answer(response.status, plain(parse_json(content), convert=nearest_json))
        except TooLargeError:
            raise LargeReplyError(self.name) from None
        except InvalidInputError:
            return Answer(response.status, None)

    def _why_silent(self, error: Exception) -> str:
        cause = getattr(error, "reason", error)
        reasons = {
            ConnectionRefusedError: "nothing listens there. Check the port, and that it runs",
            socket.gaierror: "its host name is not known. Check the spelling",
            TimeoutError: f"it took over {self._timeout:g} seconds. It may still be starting",
            ssl.SSLCertVerificationError: "its certificate is not trusted here",
            ssl.SSLError: "it does not speak HTTPS. Try http://",
        }
        known = (reason for kind, reason in reasons.items() if isinstance(cause, kind))
        return f"{self.name} does not answer: {next(known, 'it broke off the connection')}."
