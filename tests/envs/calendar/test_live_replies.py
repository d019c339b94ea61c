"""No failure inside a 207 reads as an empty calendar, or as a write that worked."""

from types import SimpleNamespace
from xml.etree.ElementTree import fromstring

import pytest

from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.pool import Pool
from envcore.envs.calendar.caldav.settings import ACCOUNTS, Settings
from envcore.envs.calendar.failures import ToolError

URL = "http://127.0.0.1/mine/"
ETAG, DATA = "<getetag>1</getetag>", "<C:calendar-data>text</C:calendar-data>"


def status(code):
    return f"<status>HTTP/1.1 {code} Words</status>"


def props(code, *names):
    return f"<propstat><prop>{''.join(names)}</prop>{status(code)}</propstat>"


def entry(*parts, href="1.ics"):
    return f"<response><href>/mine/{href}</href>{''.join(parts)}</response>"


def answering(*entries, root="multistatus"):
    xml = (
        f'<{root} xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">{"".join(entries)}</{root}>'
    )
    settings = Settings(url=URL, requests_per_second=1e6, **{n: {"token": "t"} for n in ACCOUNTS})
    client = Client(settings, "acting")
    client._dav.request = lambda *sent: SimpleNamespace(status=207, tree=fromstring(xml))
    client._home = URL
    return client


GOOD = entry(props(200, ETAG, DATA), href="0.ics")


@pytest.mark.parametrize(
    ("bad", "kind", "code"),
    [
        (entry(props(403, "<getetag/><C:calendar-data/>")), "permission", 403),
        (entry(props(200, ETAG), props(403, "<C:calendar-data/>")), "permission", 403),
        (entry(props(200, ETAG), props(404, "<C:calendar-data/>")), "not_found", 404),
        (entry(props(200, DATA), props(500, "<getetag/>")), "backend", 500),
        (entry(status(401)), "auth", 401),
        (entry(status(404), href=""), "not_found", 404),
        (entry(props(403, "<getetag/>"), href=""), "permission", 403),
        # The server cut the list short.
        (entry(status(507), href=""), "backend", 507),
        (entry(props(200, ETAG, "<C:calendar-data/>")), "backend", 502),
        (entry(props(200, DATA)), "backend", 502),
        (entry(props("fine", ETAG, DATA)), "backend", 502),
        ("<response/>", "backend", 502),
    ],
)
def test_one_failed_entry_fails_the_read(bad, kind, code):
    with pytest.raises(ToolError) as raised:
        answering(GOOD, bad).events(URL)
    assert (raised.value.kind, raised.value.failure["http_status"]) == (kind, code)


def test_the_calendars_own_entry_is_neither_an_event_nor_a_failure():
    own = entry(props(200, ETAG), props(404, "<C:calendar-data/>"), href="")
    assert [found.name for found in answering(own, GOOD).events(URL)] == ["0.ics"]


def test_a_page_that_is_no_multistatus_is_not_an_empty_calendar():
    with pytest.raises(ToolError, match="not CalDAV"):
        answering(root="html").events(URL)


@pytest.mark.parametrize(
    "ask",
    [
        lambda client: client.put(URL, "text", None),
        lambda client: client.move(URL, URL),
        lambda client: client.delete(URL),
        lambda client: client.make_calendar(URL, "Title"),
        lambda client: client.members(URL),
        lambda client: Pool(client).urls(),
    ],
)
@pytest.mark.parametrize("refusal", [status(403), props(403, "<displayname/>")])
def test_a_refusal_inside_a_207_fails_any_other_request(ask, refusal):
    with pytest.raises(ToolError, match="answered 403"):
        ask(answering(entry(refusal, href="")))
