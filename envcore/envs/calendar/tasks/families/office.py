"""A seeded company: people, rooms, calendars and a week of events."""

import random
import tomllib
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.paths import DATA
from envcore.core.scenario import Split
from envcore.core.world import Tables
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.access import Role
from envcore.envs.calendar.world.availability import overlaps, working_spans
from envcore.envs.calendar.world.occurrences import occurrences_on
from envcore.envs.calendar.world.times import DAY, MINUTE, Span, midnight, seconds, timed

HOME_ZONES = (
    "America/New_York", "America/Chicago", "America/Los_Angeles", "Europe/London",
    "Europe/Berlin", "Asia/Kolkata", "Asia/Tokyo", "Australia/Sydney",
)  # fmt: skip
_FIRST_MONDAY = date(2027, 1, 11)


@cache
def _vocabulary() -> Json:
    return tomllib.loads((DATA / "calendar" / "vocabulary.toml").read_text(encoding="utf-8"))


class Office:
    """The first person hired is the acting user."""

    def __init__(self, seed: str, split: Split) -> None:
        self.random = random.Random(seed)
        words = _vocabulary() | _vocabulary()[split]
        self._unused = {
            kind: self.random.sample(words[kind], len(words[kind]))
            for kind in ("given", "family", "teams", "rooms", "places", "titles", "projects")
        }
        self.monday = _FIRST_MONDAY + timedelta(weeks=self.random.randrange(36))
        self.zone = ZoneInfo(self.random.choice(HOME_ZONES))
        self.world: Tables = {"users": {}, "calendars": {}, "list": {}, "events": {}}
        self._kept_clear: list[Span] = []

    @property
    def me(self) -> str:
        return next(iter(self.world["users"]))

    def word(self, kind: str) -> str:
        """One that this office has not used yet."""
        word: str = self._unused[kind].pop()
        return word

    def new_id(self) -> str:
        return records.derived_id(self.random.getrandbits(64))

    def hire(self, zone: str | None = None, access: Role | None = None, given: str = "") -> str:
        """`access` is the acting user's role on the new person's calendar."""
        name = f"{given or self.word('given')} {self.word('family')}"
        email = f"{name.lower().replace(' ', '.')}@{records.DOMAIN}"
        user = records.person(email, name, self.word("teams"), zone or self.zone.key)
        self._add(user, access or self.random.choice(("freeBusyReader", "reader")))
        return email

    def add_room(self, seats: int) -> str:
        name = self.word("rooms")
        email = f"room-{name.lower()}@{records.DOMAIN}"
        self._add(records.room(email, f"{name} room", seats, self.zone.key), "freeBusyReader")
        return email

    def add_calendar(self, owner: str, shared: Json) -> Json:
        calendar_id, name = f"{self.new_id()}@group.{records.DOMAIN}", self.word("projects")
        calendar = records.calendar(calendar_id, f"Project {name}", self.zone.key, owner, shared)
        self.world["calendars"][calendar_id] = calendar
        self.world["list"][calendar_id] = {}
        return calendar

    def day(self, weekday: int) -> date:
        return self.monday + timedelta(days=weekday)

    def at(self, weekday: int, hour: float, zone: ZoneInfo | None = None) -> int:
        clock = time(int(hour), round(hour % 1 * 60))
        return seconds(datetime.combine(self.day(weekday), clock, zone or self.zone))

    def days(self, first: int, last: int) -> Span:
        return midnight(self.day(first), self.zone), midnight(self.day(last + 1), self.zone)

    def keep_clear(self, start: int, minutes: int) -> int:
        """No routine event will be put here."""
        self._kept_clear.append((start, start + minutes * MINUTE))
        return start

    def some_time(self, minutes: int, weekday: int | None = None) -> int:
        """A start in the acting user's working hours, kept clear."""
        while True:
            day = self.random.randrange(5) if weekday is None else weekday
            start = self.at(day, self.random.randrange(20, 32) / 2)
            if not any(overlaps((start, start + minutes * MINUTE), s) for s in self._kept_clear):
                return self.keep_clear(start, minutes)

    def times(self, start: int, minutes: int, zone: ZoneInfo | None = None) -> Json:
        zone = zone or self.zone
        return {"start": timed(start, zone), "end": timed(start + minutes * MINUTE, zone)}

    def add_event(
        self,
        owner: str,
        title: str,
        start: int,
        minutes: int,
        guests: Sequence[str] = (),
        **fields: object,
    ) -> Json:
        zone = ZoneInfo(self.world["calendars"][owner]["timeZone"])
        content: Json = {"summary": title, **self.times(start, minutes, zone), **fields}
        if guests:
            content["attendees"] = [{"email": g, "responseStatus": "accepted"} for g in guests]
        event = records.event(self.new_id(), owner, records.CREATED, content)
        self.world["events"][event["id"]] = event
        return event

    def fill_week(self) -> None:
        """Routine events around everything that has been placed, some of them private."""
        week = (self.days(0, 4)[0] - DAY, self.days(0, 4)[1] + DAY)
        for email, user in self.world["users"].items():
            if "seats" in user:
                continue
            placed = occurrences_on(self.world["events"], email, self.zone, week)
            taken = [*self._kept_clear, *(found[:2] for found in placed)]
            for opens, closes in working_spans(user, week):
                for _ in range(2):
                    start = self.random.randrange(opens, closes, 30 * MINUTE)
                    span = (start, min(start + self.random.choice((30, 60, 90)) * MINUTE, closes))
                    if not any(overlaps(span, other) for other in taken):
                        taken.append(span)
                        self._add_routine(email, span)
        # Something of the acting user's that no task is about.
        saturday = {"start": {"date": f"{self.day(5)}"}, "end": {"date": f"{self.day(6)}"}}
        self.add_event(self.me, "Family visit", 0, 0, visibility="private").update(saturday)

    def _add_routine(self, owner: str, span: Span) -> None:
        private = self.random.random() < 0.2
        title = self.random.choice(_vocabulary()["private" if private else "routine"])
        fields = {"visibility": "private"} if private else {}
        self.add_event(owner, title, span[0], (span[1] - span[0]) // MINUTE, (), **fields)

    def _add(self, user: Json, access: Role) -> None:
        email = user["email"]
        self.world["users"][email] = user
        self.world["calendars"][email] = records.primary_calendar(user, {f"user:{self.me}": access})
        self.world["list"][email] = {}
