"""What the server's replies mean. A 207 can hold failures, and none of them may read as "empty"."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from envcore.envs.calendar.failures import Kind, ToolError

DAV, CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
REPEAT = "Repeat the same call."
_FAILURES: dict[int, tuple[Kind, str, str]] = {
    401: ("auth", "authError", "Call refresh_token, then repeat this call."),
    403: ("permission", "forbidden", "Use your own calendar, and invite people as attendees."),
    404: ("not_found", "notFound", "list_events gives the ids."),
    409: ("conflict", "conflict", "Get the event again, and retry."),
    412: ("conflict", "conditionNotMet", "Someone changed it. Get it again, and retry."),
    429: ("rate_limit", "rateLimitExceeded", f"Wait a moment. {REPEAT}"),
}


@dataclass(frozen=True)
class Resource:
    url: str
    etag: str
    text: str

    @property
    def name(self) -> str:
        return name_of(self.url)


@dataclass(frozen=True)
class Response:
    """One entry of a multistatus."""

    url: str
    found: dict[str, Any]
    """The properties that the server gave, by tag."""
    failed: int | None
    """The status of the entry itself, if that is a failure."""
    refused: tuple[int, ...]
    """The statuses of the properties that it did not give."""

    def text(self, tag: str) -> str:
        return str(self.found[tag].text or "") if tag in self.found else ""

    def require(self, method: str, *, may_lack: bool = False) -> None:
        """With `may_lack`, a property that does not exist is no failure."""
        for status in (self.failed, *(s for s in self.refused if s != 404 or not may_lack)):
            if status:
                raise failure(status, method)


def failure(status: int, method: str) -> ToolError:
    other: tuple[Kind, str, str] = ("validation", "invalid", "Check the arguments.")
    kind, reason, hint = _FAILURES.get(
        status, ("backend", "backendError", REPEAT) if status >= 500 else other
    )
    return ToolError(kind, status, reason, f"The server answered {status} to a {method}.", hint)


def unusable(message: str, hint: str = REPEAT) -> ToolError:
    return ToolError("backend", 502, "backendError", message, hint)


def responses(url: str, tree: Any) -> list[Response]:
    if tree is None or tree.tag != f"{DAV}multistatus":
        raise unusable("The server's answer is not CalDAV.")
    return [_response(url, element) for element in tree.findall(f"{DAV}response")]


def resources(calendar_url: str, tree: Any) -> list[Resource]:
    """All that a calendar-query found, or else a failure."""
    found = []
    for response in responses(calendar_url, tree):
        etag, text = response.text(f"{DAV}getetag"), response.text(f"{CALDAV}calendar-data")
        # Some servers list the calendar too, which has no data of its own.
        is_calendar = same_place(response.url, calendar_url) and not text
        response.require("REPORT", may_lack=is_calendar)
        if is_calendar:
            continue
        if not (etag and text.strip()):
            raise unusable("The server listed an event without its content or its version.")
        found.append(Resource(response.url, etag, text))
    return found


def name_of(url: str) -> str:
    return _path(url).rpartition("/")[2]


def same_place(first: str, second: str) -> bool:
    return _path(first) == _path(second)


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def _response(url: str, element: Any) -> Response:
    found: dict[str, Any] = {}
    refused = []
    for propstat in element.findall(f"{DAV}propstat"):
        if status := _failed(propstat):
            refused.append(status)
        else:
            found |= {prop.tag: prop for prop in propstat.findall(f"{DAV}prop/*")}
    if not (href := element.findtext(f"{DAV}href", "").strip()):
        raise unusable("The server's answer has an entry without an address.")
    failed = _failed(element) if element.find(f"{DAV}status") is not None else None
    return Response(urljoin(url, href), found, failed, tuple(refused))


def _failed(element: Any) -> int | None:
    if not (code := re.match(r"\s*HTTP/\S+ +([0-9]{3})", element.findtext(f"{DAV}status", ""))):
        raise unusable("The server's answer has a status that cannot be read.")
    return None if code[1].startswith("2") else int(code[1])
