"""Requests to the server as one account: counted, rate-limited, and with failures in our kinds."""

import logging
import re
from functools import cache
from typing import Any, cast
from urllib.parse import urljoin

from envcore.core.errors import NotSetUpError, needs_extra
from envcore.core.throttle import Throttle
from envcore.envs.calendar.caldav import replies
from envcore.envs.calendar.caldav.replies import DAV, REPEAT, Resource, Response
from envcore.envs.calendar.caldav.settings import AccountName, Settings
from envcore.envs.calendar.failures import FAULTS, ToolError

try:
    from caldav.davclient import DAVClient
    from caldav.lib import error as dav_errors
except ImportError:
    raise NotSetUpError(needs_extra("A live calendar", "caldav")) from None

# At debug level the library logs whole requests, and it warns of answers that we expect.
logging.getLogger("caldav").setLevel(logging.CRITICAL)

_NAMESPACES = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"'


class Client:
    def __init__(self, settings: Settings, name: AccountName) -> None:
        account, self._settings, self.name = settings.account(name), settings, name
        secret = account.token or account.password
        self.requests = 0
        self.named = settings.named_calendars(name)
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

    def calendars(self, names: re.Pattern[str], title: str) -> list[str]:
        """Those in the home with such a name and this display name."""
        home, found = self.home(), []
        for response in self._properties(home, "<displayname/>", depth=1):
            is_match = names.fullmatch(replies.name_of(response.url))
            if is_match or replies.same_place(response.url, home):
                response.require("PROPFIND", may_lack=True)
            if is_match and response.text(f"{DAV}displayname") == title:
                found.append(f"{home}{is_match[0]}/")
        return found

    def label(self, calendar_url: str) -> str:
        """For messages, which hold nothing from the settings."""
        if calendar_url in self.named:
            return f"Calendar {self.named.index(calendar_url) + 1} of [{self.name}]"
        return f"The calendar {replies.name_of(calendar_url)} of [{self.name}]"

    def members(self, calendar_url: str) -> list[str]:
        """The names of all that is in it, tasks and notes too."""
        listed = self._properties(calendar_url, "<getetag/>", depth=1)
        for response in listed:
            response.require("PROPFIND", may_lack=True)
        return [
            replies.name_of(r.url) for r in listed if not replies.same_place(r.url, calendar_url)
        ]

    def make_calendar(self, url: str, title: str) -> None:
        name = f"<set><prop><displayname>{title}</displayname></prop></set>"
        self._change("MKCALENDAR", url, f"<C:mkcalendar {_NAMESPACES}>{name}</C:mkcalendar>")

    def events(self, calendar_url: str) -> list[Resource]:
        query = (
            f"<C:calendar-query {_NAMESPACES}><prop><getetag/><C:calendar-data/></prop><C:filter>"
            '<C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT"/></C:comp-filter>'
            "</C:filter></C:calendar-query>"
        )
        reply = self._send("REPORT", calendar_url, query, Depth="1")
        return replies.resources(calendar_url, reply.tree)

    def may_ask_when_busy(self, calendar_url: str) -> bool:
        window = '<C:time-range start="20270101T000000Z" end="20270102T000000Z"/>'
        query = f"<C:free-busy-query {_NAMESPACES}>{window}</C:free-busy-query>"
        try:
            reply = self._send("REPORT", calendar_url, query, Depth="1")
        except ToolError as error:
            if error.kind in FAULTS:
                raise
            return False
        return reply.status == 200 and "BEGIN:VCALENDAR" in reply.raw

    def put(self, url: str, text: str, etag: str | None) -> None:
        """With no etag, only if nothing is there."""
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        self._change(
            "PUT", url, text, **condition, **{"Content-Type": "text/calendar; charset=utf-8"}
        )

    def move(self, url: str, destination: str) -> None:
        self._change("MOVE", url, Destination=destination, Overwrite="F")

    def delete(self, url: str) -> None:
        try:
            self._change("DELETE", url)
        except ToolError as error:
            if error.kind != "not_found":
                raise

    def close(self) -> None:
        self._dav.close()

    def _change(self, method: str, url: str, body: str = "", **headers: str) -> None:
        reply = self._send(method, url, body, **headers)
        for response in replies.responses(url, reply.tree) if reply.status == 207 else ():
            response.require(method)

    def _send(self, method: str, url: str, body: str = "", **headers: str) -> Any:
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
                "backend", status, "backendError", f"The server {what}.", REPEAT
            ) from None
        if status < 300:
            return response
        raise replies.failure(status, method)

    def _note_status(self, response: Any, **sent_with: object) -> None:
        self._last_status = response.status_code

    def _linked(self, url: str, prop: str) -> str:
        for response in self._properties(url, prop, depth=0):
            response.require("PROPFIND", may_lack=True)
            for element in response.found.values():
                if href := element.findtext(f"{DAV}href"):
                    return urljoin(url, str(href).strip())
        raise replies.unusable(
            "The server names no calendar home for this account.", "Check its URL."
        )

    def _properties(self, url: str, prop: str, depth: int) -> list[Response]:
        asked = f"<propfind {_NAMESPACES}><prop>{prop}</prop></propfind>"
        reply = self._send("PROPFIND", url, asked, Depth=str(depth))
        # A PROPFIND always lists what it was asked about, unless that is hidden from us.
        if not (listed := replies.responses(url, reply.tree)):
            raise replies.unusable("The server's answer to a PROPFIND is empty.")
        return listed


@cache
def _throttle(url: str, per_second: float) -> Throttle:
    """One for all the episodes of this process."""
    return Throttle(per_second * 60)
