"""A time that was wanted beside the one that was booked, in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from envcore.core.contract.failures import FailedCheck
from envcore.envs.calendar.world.occurrences import Occurrence
from envcore.envs.calendar.world.times import Span, city, local


@dataclass(frozen=True)
class WrongTime(FailedCheck):
    """A failed check that can be drawn on the grid."""

    title: str = ""
    wanted: tuple[Span, ...] = ()


def moment(instant: int, zone: ZoneInfo, *, with_day: bool = True) -> str:
    at = local(instant, zone)
    return f"{at:%a} {at.day} {at:%b}, " * with_day + f"{at:%H:%M}"


def period(span: Span, zone: ZoneInfo) -> str:
    is_one_day = local(span[0], zone).date() == local(span[1], zone).date()
    return f"{moment(span[0], zone)} to {moment(span[1], zone, with_day=not is_one_day)}"


def wanted_and_got(wanted: int, got: Occurrence, own: ZoneInfo, others: Iterable[str]) -> str:
    """Where the clock time is right and only the zone is wrong, it says just that."""
    zones = [own, *map(ZoneInfo, sorted({*others, "UTC"}))]
    written = got.event["start"].get("timeZone")
    for booked_in in (*([ZoneInfo(written)] if written else []), *zones):
        for meant_in in zones:
            if moment(wanted, meant_in) == moment(got.start, booked_in):
                clock = moment(wanted, meant_in, with_day=False)
                return f"Wanted {clock} in {city(meant_in)}, got {clock} in {city(booked_in)}."
    return f"Wanted {moment(wanted, own)}, got {moment(got.start, own)}, in {city(own)}."
