"""What surrounds every request: one deadline, and a line in the log if it is slow or fails."""

import logging
import re
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from envcore.runtime.error_reports import told
from envcore.server.wire import json_reply
from envcore.store.waiting import Deadline

SLOW_SECONDS = 1.0

_log = logging.getLogger(__name__)
# Anything long enough to be a token, as in a sign-in link that a chat program has mangled.
_LONG_PART = re.compile(rb"[^/]{24,}")


class RequestWatch:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.monotonic(), None

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with Deadline():
                await self._app(scope, receive, noting_status)
        except ClientDisconnect:
            pass
        except Exception as error:
            # Not raised again, since the server would log its message.
            reply = json_reply({"detail": told(error)}, 500)
            if status is None:
                await reply(scope, receive, noting_status)
        seconds = time.monotonic() - began
        if seconds >= SLOW_SECONDS or _log.isEnabledFor(logging.DEBUG):
            log_request(f"{scope['method']} {_path_of(scope)} {status or 'hung up'}", seconds)


def log_request(what: str, seconds: float) -> None:
    if seconds >= SLOW_SECONDS:
        _log.warning("Slow request: %s, %.1f s.", what, seconds)
    else:
        _log.debug("Request: %s, %.0f ms.", what, seconds * 1000)


def _path_of(scope: Scope) -> str:
    """Without the query, and still percent-encoded, so that it cannot begin a new line."""
    return _LONG_PART.sub(b"...", scope.get("raw_path") or b"")[:100].decode("ascii", "replace")
