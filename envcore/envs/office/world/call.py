"""One tool call in the office, and the virtual clock."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.world import World
from envcore.envs.calendar.tools.base import Call
from envcore.envs.calendar.world.occurrences import UTC_ZONE
from envcore.envs.calendar.world.records import derived_id
from envcore.envs.calendar.world.times import MINUTE, seconds, written

_CALENDAR_VERSION = 2


@dataclass(frozen=True)
class OfficeCall(Call):
    fixed_time: int | None = None
    """For what happens during a wait."""

    @classmethod
    def at_step(cls, world: World, brief: Json, index: int) -> "OfficeCall":
        return cls(world, brief, 0, index, _CALENDAR_VERSION)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.brief["timeZone"])

    @property
    def now(self) -> int:
        """Each step takes a minute, and the rest is waiting."""
        waited: int = self.world["desk"].get("clock", {}).get("waited", 0)
        return self.fixed_time or instant(self.brief["now"]) + (self.index + 1 + waited) * MINUTE

    @property
    def local_time(self) -> str:
        return written(self.now, self.zone)

    @property
    def timestamp(self) -> str:
        return written(self.now, UTC_ZONE)

    def pass_time(self, minutes: int) -> None:
        waited = self.world["desk"].get("clock", {}).get("waited", 0)
        self.world.put("desk", "clock", {"waited": waited + minutes})

    def next_number(self, of: str) -> int:
        """Ids go by count and not by step, so that a solution survives an extra look-up."""
        counts = self.world["desk"].get("counts", {})
        number: int = counts.get(of, 0) + 1
        self.world.put("desk", "counts", {**counts, of: number})
        return number

    def new_id(self) -> str:
        while (event_id := new_event_id(self.next_number("events"))) in self.world["events"]:
            pass
        return event_id


def new_event_id(number: int) -> str:
    return derived_id("event", number)


def instant(text: str) -> int:
    return seconds(datetime.fromisoformat(text))
