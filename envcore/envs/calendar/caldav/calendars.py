"""The calendars that are made for one episode. Nothing else on the server is ever written to."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import get_args

from envcore.core.contract.connection import Leftover
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode, Header
from envcore.core.errors import ServerError
from envcore.core.scenario import Scenario
from envcore.envs.calendar.caldav.client import Client, Resource
from envcore.envs.calendar.caldav.resources import as_resource, event_in
from envcore.envs.calendar.caldav.settings import AccountName, Settings, read_settings
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.world.access import at_least, role_on
from envcore.envs.calendar.world.occurrences import attendee

ACCOUNTS: tuple[AccountName, ...] = get_args(AccountName)
TITLE = "Playthrough episode"
_OURS = re.compile(r"/playthrough-([0-9a-f]{16})-[0-9]+/?$")


def token_of(header: Header) -> str:
    """In the names of an episode's calendars."""
    return content_hash([header.id, header.started_at.timestamp()])[:16]


@dataclass(frozen=True)
class Stored:
    event: Json
    resource: Resource


class Calendars:
    """Reads and writes are the acting user's, unless they say `as_owner`."""

    def __init__(self, scenario: Scenario, token: str) -> None:
        self._token, self._scenario = token, scenario
        self.me: str = scenario.brief["user"]
        self.owners = {
            key: self._owner(found) for key, found in sorted(scenario.world["calendars"].items())
        }
        self.cache_hits = 0
        self._cache: dict[str, tuple[float, dict[str, Stored]]] = {}
        self._settings: Settings | None = None
        self._clients: dict[AccountName, Client] = {}

    def take_counts(self) -> tuple[int, int]:
        """Requests and cache hits since the last time."""
        counts = sum(client.requests for client in self._clients.values()), self.cache_hits
        self.cache_hits = 0
        for client in self._clients.values():
            client.requests = 0
        return counts

    def build(self) -> None:
        for calendar_id, owner in self.owners.items():
            self._client(owner).make_calendar(self._url(calendar_id), TITLE)
        for event in self._scenario.world.get("events", {}).values():
            self.plant(event)

    def plant(self, event: Json) -> None:
        """As its organizer would, with the acting user's own copy of an invitation."""
        is_invited = event["calendar"] != self.me and attendee(event, self.me)
        for calendar_id in (event["calendar"], *[self.me] * bool(is_invited)):
            self.write(calendar_id, event, None, as_owner=True)

    def read(self, calendar_id: str, *, as_owner: bool = False) -> dict[str, Stored]:
        """By event id. An owner's read is never cached."""
        read_at, found = self._cache.get(calendar_id, (None, {}))
        if not as_owner and read_at and time.monotonic() - read_at < self.settings.cache_seconds:
            self.cache_hits += 1
            return found
        client = self._client(self.owners[calendar_id] if as_owner else "acting")
        found = {
            event["id"]: Stored(event, resource)
            for resource in client.events(self._url(calendar_id))
            if (event := event_in(resource.text, calendar_id))
        }
        if not as_owner:
            self._cache[calendar_id] = time.monotonic(), found
        return found

    def last_read(self, calendar_id: str) -> dict[str, Stored]:
        """However old: a write is conditional on what its call saw."""
        return self._cache.get(calendar_id, (None, {}))[1]

    def write(
        self, calendar_id: str, event: Json, old: Stored | None, *, as_owner: bool = False
    ) -> None:
        """Under a fixed name and a condition, so that sending it twice cannot make two."""
        self._cache.clear()
        client = self._client(self.owners[calendar_id] if as_owner else "acting")
        url = old.resource.url if old else self._event_url(calendar_id, event)
        client.put(url, as_resource(event), old.resource.etag if old else None)

    def move(self, old: Stored, calendar_id: str) -> None:
        self._cache.clear()
        destination = self._event_url(calendar_id, old.event)
        self._client("acting").send(
            "MOVE", old.resource.url, Destination=destination, Overwrite="F"
        )

    def remove(self) -> None:
        for calendar_id, owner in self.owners.items():
            try:
                self._client(owner).send("DELETE", self._url(calendar_id))
            except ToolError as error:
                if error.kind == "backend":
                    # Each further try would wait as long. `playthrough clean` does the rest.
                    return

    def close(self) -> None:
        """The next request reads the settings anew, and so takes up a renewed token."""
        for client in self._clients.values():
            client.close()
        self._settings, self._clients = None, {}
        self._cache.clear()

    @property
    def settings(self) -> Settings:
        self._settings = self._settings or read_settings()
        return self._settings

    def _owner(self, calendar: Json) -> AccountName:
        role = role_on(calendar, self._scenario.world["users"][self.me])
        if at_least(role, "writerWithoutPrivateAccess"):
            return "acting"
        return "strangers" if role == "none" else "colleagues"

    def _client(self, name: AccountName) -> Client:
        if name not in self._clients:
            self._clients[name] = Client(self.settings, name)
        return self._clients[name]

    def _url(self, calendar_id: str) -> str:
        home, number = (
            self._client(self.owners[calendar_id]).home(),
            list(self.owners).index(calendar_id),
        )
        return f"{home}playthrough-{self._token}-{number}/"

    def _event_url(self, calendar_id: str, event: Json) -> str:
        return f"{self._url(calendar_id)}{content_hash(event['id'])[:24]}.ics"


def leftovers(open_episodes: Sequence[Episode]) -> list[Leftover]:
    """Calendars with both our kind of name and our title."""
    ids, settings = (
        {token_of(episode.header): episode.id for episode in open_episodes},
        read_settings(),
    )
    with _as_server_error():
        return [
            Leftover(url, ids.get(ours[1]), partial(_remove, client, url))
            for client in (Client(settings, name) for name in ACCOUNTS)
            for url, title in client.calendars().items()
            if title == TITLE and (ours := _OURS.search(url))
        ]


def _remove(client: Client, url: str) -> None:
    with _as_server_error():
        client.send("DELETE", url)


@contextmanager
def _as_server_error() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise ServerError(str(error)) from None
