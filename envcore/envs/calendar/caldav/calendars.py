"""The calendars that one episode holds. Only its own events in them are ever written to."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from envcore.core.contract.connection import DisconnectedError
from envcore.core.data import Json, content_hash
from envcore.core.episode import Header
from envcore.core.errors import NotSetUpError, ServerError
from envcore.core.scenario import Scenario
from envcore.envs.calendar.caldav.claims import Contents, Holder, event_uid, writer_of
from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.pool import Pool
from envcore.envs.calendar.caldav.replies import Resource, unusable
from envcore.envs.calendar.caldav.resources import as_resource, event_in, outside_event_in
from envcore.envs.calendar.caldav.settings import AccountName, Settings, read_settings
from envcore.envs.calendar.failures import FAULTS, ToolError, denied
from envcore.envs.calendar.world.access import Role, at_least, role_on
from envcore.envs.calendar.world.occurrences import attendee

_TRIES = 3
_LOST = "The episode's calendars on the server were cleared, or another episode has taken them."
_log = logging.getLogger(__name__)


def token_of(header: Header) -> str:
    """In an episode's claims, and in the names of its events."""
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
        user, calendars = scenario.world["users"][self.me], scenario.world["calendars"]
        self._roles = {key: role_on(calendars[key], user) for key in sorted(calendars)}
        self._holders = {key: Holder(token, number) for number, key in enumerate(self._roles)}
        self.owners = {key: _owner(role) for key, role in self._roles.items()}
        self.cache_hits = 0
        self._cache: dict[str, tuple[float, dict[str, Stored]]] = {}
        self._settings: Settings | None = None
        self._clients: dict[AccountName, Client] = {}
        self._urls: dict[AccountName, dict[int, str]] = {}

    def take_counts(self) -> tuple[int, int]:
        """Requests and cache hits since the last time."""
        counts = sum(client.requests for client in self._clients.values()), self.cache_hits
        self.cache_hits = 0
        for client in self._clients.values():
            client.requests = 0
        return counts

    def build(self) -> None:
        for _ in range(_TRIES):
            try:
                return self._build()
            except DisconnectedError:
                # sabre/dav checks a condition and then writes, so two claims can both succeed.
                self.give_back()
        raise ServerError("Other episodes kept taking the same calendars. Try again.")

    def plant(self, event: Json) -> None:
        """As its organizer would, with the acting user's own copy of an invitation."""
        for calendar_id in self._places(event):
            self.write(calendar_id, event, None, as_owner=True)

    def read(self, calendar_id: str, *, as_owner: bool = False) -> dict[str, Stored]:
        """By event id. An owner's read is never cached."""
        read_at, found = self._cache.get(calendar_id, (None, {}))
        if not as_owner and read_at and time.monotonic() - read_at < self.settings.cache_seconds:
            self.cache_hits += 1
            return found
        contents = self._as_owner(calendar_id) if as_owner else self._as_user(calendar_id)
        found = {}
        for resource in (*contents.written_by(None), *contents.written_by(self._token)):
            parse = event_in if writer_of(resource) else outside_event_in
            if (event := parse(resource.text, calendar_id)) is None:
                raise unusable(
                    f"An event on {calendar_id} cannot be read, so its busy times are not known.",
                    "Someone must correct or remove it on the server.",
                )
            found[event["id"]] = Stored(event, resource)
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
        if old:
            resource = self._own(old)
            text = as_resource(event, resource.name.removesuffix(".ics"))
            client.put(resource.url, text, resource.etag)
        else:
            uid = event_uid(self._token, content_hash(event["id"]))
            client.put(f"{self._url(calendar_id)}{uid}.ics", as_resource(event, uid), None)

    def move(self, old: Stored, calendar_id: str) -> None:
        self._cache.clear()
        resource = self._own(old)
        self._client("acting").move(resource.url, self._url(calendar_id) + resource.name)

    def give_back(self) -> None:
        """As far as the server lets us. `playthrough clean` does the rest."""
        # Once the server is down, each further try would wait as long.
        with suppress(ToolError):
            for owner in dict.fromkeys(self.owners.values()):
                pool, urls = Pool(self._client(owner)), self._urls.pop(owner, {})
                with _reported(owner):
                    urls = urls or pool.held_by(self._token)[0]
                for url in urls.values():
                    with _reported(owner):
                        pool.give_back(url, self._token)

    def close(self) -> None:
        """The next request reads the settings anew, and so takes up a renewed token."""
        for client in self._clients.values():
            client.close()
        self._settings, self._clients, self._urls = None, {}, {}
        self._cache.clear()

    @property
    def settings(self) -> Settings:
        self._settings = self._settings or read_settings()
        return self._settings

    def _build(self) -> None:
        for owner in dict.fromkeys(self.owners.values()):
            holders = [self._holders[key] for key, name in self.owners.items() if name == owner]
            self._urls[owner] = Pool(self._client(owner)).take(holders)
        planted: Counter[str] = Counter()
        for event in self._scenario.world.get("events", {}).values():
            self.plant(event)
            planted.update(self._places(event))
        for calendar_id in self.owners:
            self._require_visible(calendar_id, planted[calendar_id])

    def _require_visible(self, calendar_id: str, count: int) -> None:
        """Wrong sharing is the operator's to mend, so it is found before the first step."""
        owner = self.owners[calendar_id]
        try:
            contents = (self._as_owner if owner == "strangers" else self._as_user)(calendar_id)
        except ToolError as error:
            if error.kind in FAULTS or owner != "colleagues":
                raise
            what = "events" if at_least(self._roles[calendar_id], "reader") else "busy times"
            raise NotSetUpError(
                f"[acting] may not read the {what} in the calendars of [colleagues]. {error} "
                "Give it read access to them on the server."
            ) from None
        if (seen := len(contents.written_by(self._token))) < count:
            raise NotSetUpError(
                f"The server shows {seen} of the {count} events in a calendar of [{owner}], so "
                "busy times would look free. Let [acting] read them all, private ones too."
            )

    def _as_owner(self, calendar_id: str) -> Contents:
        contents = Pool(self._client(self.owners[calendar_id])).read(self._url(calendar_id))
        if contents.holder != self._holders[calendar_id]:
            raise DisconnectedError(_LOST)
        return contents

    def _as_user(self, calendar_id: str) -> Contents:
        if self.owners[calendar_id] == "acting":
            return self._as_owner(calendar_id)
        client, url = self._client("acting"), self._url(calendar_id)
        try:
            contents = Pool(client).read(url)
            if contents.holder == self._holders[calendar_id]:
                return contents
            # Either the calendar is no longer ours, or the server leaves out what it forbids.
            self._as_owner(calendar_id)
            raise denied(
                "forbidden", f"The server hides what is on {calendar_id}.", "Ask its owner."
            )
        except ToolError as error:
            needs_only_times = self._roles[calendar_id] == "freeBusyReader"
            if error.kind in FAULTS or not (needs_only_times and client.may_ask_when_busy(url)):
                raise
        # The tools need whole events, and show this role nothing of them but their times.
        return self._as_owner(calendar_id)

    def _places(self, event: Json) -> list[str]:
        is_invited = event["calendar"] != self.me and attendee(event, self.me)
        return [event["calendar"], *[self.me] * bool(is_invited)]

    def _own(self, stored: Stored) -> Resource:
        if writer_of(stored.resource) != self._token:
            message = "Someone added this event on the server, so the episode may not change it."
            raise denied("forbidden", message, "Leave it as it is.")
        return stored.resource

    def _client(self, name: AccountName) -> Client:
        if name not in self._clients:
            self._clients[name] = Client(self.settings, name)
        return self._clients[name]

    def _url(self, calendar_id: str) -> str:
        """The store keeps no address, so after a restart the claims say which are ours."""
        owner, number = self.owners[calendar_id], self._holders[calendar_id].number
        if number not in self._urls.get(owner, {}):
            self._urls[owner], errors = Pool(self._client(owner)).held_by(self._token)
            if number not in self._urls[owner]:
                raise errors[0] if errors else DisconnectedError(_LOST)
        return self._urls[owner][number]


@contextmanager
def _reported(owner: AccountName) -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        _log.warning("[%s] may still hold events. %s Run `playthrough clean`.", owner, error)
        if error.kind == "backend":
            raise


def _owner(role: Role) -> AccountName:
    if at_least(role, "writerWithoutPrivateAccess"):
        return "acting"
    return "strangers" if role == "none" else "colleagues"
