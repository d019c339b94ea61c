"""Planning two working weeks in half-hour cells. A set of cells is the bits of one integer.

Valid times are kept clear first, and calendars are filled in around them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.occurrences import stamp_of
from envcore.envs.calendar.world.times import MINUTE, local, midnight, timed, written
from envcore.envs.office.tasks.company import Company
from envcore.envs.office.tasks.wordings import texts

A_DAY, CELL = 48, 30 * MINUTE
WORKING_DAYS = (0, 1, 2, 3, 4, 7, 8, 9, 10, 11)


class CrowdedError(Exception):
    """This draw leaves no time for something, so the scenario is drawn again."""


def cell(day: int, hour: float) -> int:
    return day * A_DAY + round(hour * 2)


def run(start: int, length: int) -> int:
    return ((1 << length) - 1) << start


def hours(days: Iterable[int], opens: float = 0, closes: float = 24) -> int:
    return reduce(or_, (run(cell(day, opens), round((closes - opens) * 2)) for day in days), 0)


def through(first: int, last: int) -> int:
    return run(first * A_DAY, (last - first + 1) * A_DAY)


def stretches(cells: int) -> Iterator[tuple[int, int]]:
    """Each unbroken run's start and length."""
    while cells:
        start = (cells & -cells).bit_length() - 1
        rest = cells >> start
        length = (~rest & (rest + 1)).bit_length() - 1
        yield start, length
        cells &= ~run(start, length)


def starts(cells: int, length: int) -> list[int]:
    return [n for start, size in stretches(cells) for n in range(start, start + size - length + 1)]


_FORTNIGHT, _NINE_TO_FIVE = through(0, 11), hours(WORKING_DAYS, 9, 17)


class Fortnight:
    def __init__(self, company: Company) -> None:
        self._company, self._random = company, company.random
        self._origin = midnight(company.monday, company.zone)
        self.taken: dict[str, int] = defaultdict(int)
        self.kept: dict[str, int] = defaultdict(int)
        self.barred: dict[str | None, int] = defaultdict(int)
        """By rules and requests that no calendar shows. None stands for everybody."""
        self._crowded: dict[str, int] = defaultdict(int)
        self._narrowed: list[tuple[Sequence[str], int, int]] = []
        self._hours: dict[str, int] = {}

    def instant(self, at: int) -> int:
        return self._origin + at * CELL

    def time(self, at: int) -> str:
        return written(self.instant(at), self._company.zone)

    def clock(self, at: int, zone: ZoneInfo | None = None) -> str:
        return f"{local(self.instant(at), zone or self._company.zone):%H:%M}"

    def times(self, start: int, length: float) -> Json:
        begins, zone = self.instant(start), self._company.zone
        return {"start": timed(begins, zone), "end": timed(begins + round(length * CELL), zone)}

    def periods(self, cells: int) -> list[Json]:
        return [{"start": self.time(at), "end": self.time(at + n)} for at, n in stretches(cells)]

    def window(self, cells: int) -> Json:
        first = (cells & -cells).bit_length() - 1
        return {"timeMin": self.time(first), "timeMax": self.time(cells.bit_length())}

    def in_zone(self, cells: int, zone: str) -> int:
        """Cells that are given by that zone's clock, by the head office's."""
        noon = self.instant(cell(2, 12))
        there, here = (local(noon, z).utcoffset() for z in (ZoneInfo(zone), self._company.zone))
        shift = ((there or timedelta()) - (here or timedelta())) // timedelta(seconds=CELL)
        return cells >> shift if shift > 0 else cells << -shift

    def at_work(self, email: str) -> int:
        """An outsider's hours are not known."""
        zone = self._company.world["users"].get(email, {}).get("timezone")
        if zone and zone not in self._hours:
            self._hours[zone] = self.in_zone(_NINE_TO_FIVE, zone)
        return self._hours[zone] if zone else _FORTNIGHT

    def unbooked(self, people: Sequence[str]) -> int:
        cells = _FORTNIGHT
        for email in people:
            cells &= self.at_work(email) & ~self.taken[email] & ~self.kept[email]
        return cells

    def barred_for(self, people: Sequence[str]) -> int:
        return reduce(or_, (self.barred[email] for email in (None, *people)))

    def reserve(self, people: Sequence[str], length: int, window: int) -> int:
        """A start that suits them all and breaks no rule. Nothing else will be put there."""
        free = window & ~self.barred_for(people) & self.unbooked(people) & ~hours([0])
        if not (found := starts(free, length)):
            raise CrowdedError
        # Leaning late, so that the first time that looks free is seldom one of these.
        start = max(self._random.choice(found), self._random.choice(found))
        self.keep(people, run(start, length))
        return start

    def reserve_any(self, people: Sequence[str], length: int, window: int) -> int | None:
        """A start that only looks free, if there is one. Today is left alone."""
        if not (found := starts(window & self.unbooked(people) & ~hours([0]), length)):
            return None
        start = self._random.choice(found)
        self.keep(people, run(start, length))
        return start

    def keep(self, people: Iterable[str], cells: int) -> None:
        for email in people:
            self.kept[email] |= cells

    def crowd(self, people: Iterable[str], window: int) -> None:
        for email in people:
            self._crowded[email] |= window

    def narrow(self, people: Sequence[str], length: int, window: int) -> None:
        """Leave them no valid time together but what is reserved."""
        self.crowd(people, window)
        self._narrowed.append((people, length, window))

    def add(
        self,
        owner: str,
        title: str,
        start: int,
        length: int,
        guests: Sequence[str] = (),
        **fields: Any,
    ) -> Json:
        content = {"summary": title, **self.times(start, length), **fields}
        if guests:
            content["attendees"] = [self._accepting(email) for email in guests]
        for email in (owner, *guests):
            self.taken[email] |= run(start, length)
        event = records.event(self._company.new_id(), owner, records.CREATED, content)
        self._company.world["events"][event["id"]] = event
        return event

    def add_all_day(self, owner: str, title: str, day: int) -> Json:
        """It shows as free, as calendars have it by default."""
        entry = self.add(owner, title, 0, 0, transparency="transparent")
        entry["start"], entry["end"] = ({"date": f"{self._company.day(n)}"} for n in (day, day + 1))
        return entry

    def add_series(
        self, owner: str, title: str, start: int, length: int, guests: Sequence[str], every: int
    ) -> Json:
        """Weekly, or with `every` at 1, on each working day."""
        rule = "FREQ=WEEKLY;COUNT=10" if every == 7 else "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;COUNT=40"
        series = self.add(owner, title, start, length, guests, recurrence=[f"RRULE:{rule}"])
        for email in (owner, *guests):
            self.taken[email] |= sum(run(start + n * A_DAY, length) for n in range(0, 12, every))
        return series

    def instance_id(self, series: Json, start: int) -> str:
        return f"{series['id']}_{stamp_of({'dateTime': self.time(start)})}"

    def add_team_meeting(self) -> None:
        """A series whose next instance but one has been moved."""
        company, start, moved = self._company, cell(0, 11), cell(7, 15)
        guests = [company.me, *(company.roles[role] for role in ("finance", "support", "sales"))]
        series = self.add_series(company.roles["director"], "Leads' meeting", start, 2, guests, 7)
        stamp = self.instance_id(series, start + 7 * A_DAY).partition("_")[2]
        series["exceptions"] = {stamp: self.times(moved, 2)}
        for email in (company.roles["director"], *guests):
            self.taken[email] |= run(moved, 2)

    def fill(self) -> None:
        for email in self._company.world["users"]:
            crowded = self._crowded[email]
            days = [day for day in WORKING_DAYS if crowded and crowded & through(day, day)]
            for day in (*days, self._random.between(0, 5)):
                start = cell(day, 8) + self._random.between(0, 18)
                free = self.unbooked([email]) & run(start, self._random.between(2, 6))
                if free:
                    self.add_routine(email, *next(stretches(free)))
        for people, length, window in self._narrowed:
            open_cells = window & self.unbooked(people) & ~self.barred_for(people)
            for start, size in stretches(open_cells):
                if size >= length:
                    self.add_routine(self._random.choice(people), start, size)

    def add_routine(self, owner: str, start: int, length: int) -> None:
        if "seats" in self._company.world["users"][owner]:
            self.add(owner, "Booked", start, length)
            return
        routine = dict(self._random.choice(texts("names")["routine"]))
        self.add(owner, routine.pop("title"), start, length, **routine)

    def _accepting(self, email: str) -> Json:
        is_room = "seats" in self._company.world["users"].get(email, {})
        return {
            "email": email,
            "responseStatus": "accepted",
            **({"resource": True} if is_room else {}),
        }
