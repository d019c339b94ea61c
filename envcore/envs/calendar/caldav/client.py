"""Requests to the server as one account: counted, rate-limited, and with failures in our kinds."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, cast
from urllib.parse import urljoin

from envcore.core.errors import NotSetUpError, needs_extra
from envcore.core.throttle import Throttle
from envcore.envs.calendar.caldav.settings import AccountName, Settings
from envcore.envs.calendar.failures import Kind, ToolError

try:
    from caldav.davclient import DAVClient
    from caldav.lib import error as dav_errors
except ImportError:
    raise NotSetUpError(needs_extra("A live calendar", "caldav")) from None

# At debug level the library logs whole requests, and it warns of answers that we expect.
logging.getLogger("caldav").setLevel(logging.CRITICAL)

_REPEAT = "Repeat the same call."
_FAILURES: dict[int, tuple[Kind, str, str]] = {
    401: ("auth", "authError", "Call refresh_token, then repeat this call."),
    403: ("permission", "forbidden", "Use your own calendar, and invite people as attendees."),
    404: ("not_found", "notFound", "list_events gives the ids."),
    409: ("conflict", "conflict", "Get the event again, and retry."),
    412: ("conflict", "conditionNotMet", "Someone changed it. Get it again, and retry."),
    429: ("rate_limit", "rateLimitExceeded", f"Wait a moment. {_REPEAT}"),
}
_NAMESPACES = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"'
_DAV, _CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"


@dataclass(frozen=True)
class Resource:
    url: str
    etag: str
    text: str


class Client:
    def __init__(self, settings: Settings, name: AccountName) -> None:
        account, self._settings, self.name = settings.account(name), settings, name
        secret = account.token or account.password
        self.requests = 0
        self._dav: Any = DAVClient(
            settings.url,
            username=account.username,
            password=secret.get_secret_value() if secret else None,
            auth_type="bearer" if account.token else "basic",
            enable_rfc6764=False,
            rate_limit_handle=False,
            timeout=cast(int, settings.timeout_seconds),
        )
        self._home: str | None = None
        # The library has one error for 401 and 403, and one for 429 and 503.
        self._last_status = 0
        self._dav.session.hooks["response"].append(self._note_status)

    def home(self) -> str:
        """The collection that holds the account's calendars."""
        if self._home is None:
            principal = self._linked(self._settings.url, "<current-user-principal/>")
            self._home = self._linked(principal, "<C:calendar-home-set/>").rstrip("/") + "/"
        return self._home

    def calendars(self) -> dict[str, str]:
        """The display name of everything in the home, by its URL."""
        return {
            url: response.findtext(f".//{_DAV}displayname") or ""
            for url, response in self._properties(self.home(), "<displayname/>", depth=1)
        }

    def make_calendar(self, url: str, title: str) -> None:
        name = f"<set><prop><displayname>{title}</displayname></prop></set>"
        self.send("MKCALENDAR", url, f"<C:mkcalendar {_NAMESPACES}>{name}</C:mkcalendar>")

    def events(self, calendar_url: str) -> list[Resource]:
        query = (
            f"<C:calendar-query {_NAMESPACES}><prop><getetag/><C:calendar-data/></prop><C:filter>"
            '<C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT"/></C:comp-filter>'
            "</C:filter></C:calendar-query>"
        )
        return [
            Resource(url, response.findtext(f".//{_DAV}getetag") or "", text)
            for url, response in _responses(
                calendar_url, self.send("REPORT", calendar_url, query, Depth="1")
            )
            if (text := response.findtext(f".//{_CALDAV}calendar-data"))
        ]

    def put(self, url: str, text: str, etag: str | None) -> None:
        """With no etag, only if nothing is there."""
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        self.send("PUT", url, text, **condition, **{"Content-Type": "text/calendar; charset=utf-8"})

    def send(self, method: str, url: str, body: str = "", **headers: str) -> Any:
        _throttle(self._settings.url, self._settings.requests_per_second).wait()
        self.requests += 1
        try:
            response = self._dav.request(url, method, body, headers)
            status = response.status
        except (dav_errors.RateLimitError, dav_errors.AuthorizationError):
            status = self._last_status
        except (OSError, dav_errors.DAVError, SyntaxError) as error:
            # Its own words could hold the address.
            is_slow = bool(re.search("timeout|timed out", f"{error!r}", re.IGNORECASE))
            status, what = (
                (504, "did not answer in time") if is_slow else (503, "cannot be reached")
            )
            raise ToolError(
                "backend", status, "backendError", f"The server {what}.", _REPEAT
            ) from None
        if status < 300:
            return response
        other: tuple[Kind, str, str] = ("validation", "invalid", "Check the arguments.")
        kind, reason, hint = _FAILURES.get(
            status, ("backend", "backendError", _REPEAT) if status >= 500 else other
        )
        raise ToolError(kind, status, reason, f"The server answered {status} to a {method}.", hint)

    def close(self) -> None:
        self._dav.close()

    def _note_status(self, response: Any, **sent_with: object) -> None:
        self._last_status = response.status_code

    def _linked(self, url: str, prop: str) -> str:
        for _, response in self._properties(url, prop, depth=0):
            if href := response.findtext(f".//{_DAV}prop//{_DAV}href"):
                return urljoin(url, str(href))
        message = "The server names no calendar home for this account."
        raise ToolError("backend", 502, "backendError", message, "Check its URL.")

    def _properties(self, url: str, prop: str, depth: int) -> list[tuple[str, Any]]:
        asked = f"<propfind {_NAMESPACES}><prop>{prop}</prop></propfind>"
        return _responses(url, self.send("PROPFIND", url, asked, Depth=str(depth)))


def _responses(url: str, reply: Any) -> list[tuple[str, Any]]:
    if reply.tree is None:
        raise ToolError(
            "backend", 502, "backendError", "The server's answer is not CalDAV.", _REPEAT
        )
    found = reply.tree.iter(f"{_DAV}response")
    return [(urljoin(url, response.findtext(f"{_DAV}href")), response) for response in found]


@cache
def _throttle(url: str, per_second: float) -> Throttle:
    """One for all the episodes of this process."""
    return Throttle(per_second * 60)
