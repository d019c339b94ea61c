"""The entry in a reusable calendar that says which episode has it.

It is an event, because some servers store nothing else. It is rewritten and never deleted, because
Nextcloud's trash refuses a name that it holds already.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from envcore.envs.calendar.caldav.replies import Resource

_UID = "playthrough-claim"
CLAIM_NAME = f"{_UID}.ics"
_HOLDER = re.compile(r"^DESCRIPTION[^:\n]*:Episode ([0-9a-f]{16}) calendar ([0-9]+)", re.MULTILINE)
_EVENT_NAME = re.compile(r"playthrough-([0-9a-f]{16})-[0-9a-f]{24}\.ics")


class Holder(NamedTuple):
    token: str
    number: int
    """Which of the episode's calendars this is."""


@dataclass(frozen=True)
class Contents:
    """A calendar as one read found it."""

    url: str
    resources: list[Resource]

    @property
    def claim(self) -> Resource | None:
        return next((one for one in self.resources if one.name == CLAIM_NAME), None)

    @property
    def holder(self) -> Holder | None:
        found = _HOLDER.search(claim.text) if (claim := self.claim) else None
        return Holder(found[1], int(found[2])) if found else None

    def written_by(self, token: str | None) -> list[Resource]:
        """With None, the events that no episode wrote."""
        return [r for r in self.resources if r.name != CLAIM_NAME and writer_of(r) == token]

    @property
    def episode_events(self) -> list[Resource]:
        return list(filter(writer_of, self.resources))


def event_uid(token: str, event_hash: str) -> str:
    """Also the stem of its resource's name, which is how we know what we may change or delete."""
    return f"playthrough-{token}-{event_hash[:24]}"


def writer_of(resource: Resource) -> str | None:
    """The token of the episode that wrote it."""
    return found[1] if (found := _EVENT_NAME.fullmatch(resource.name)) else None


def claim_text(holder: Holder | None) -> str:
    lines = (
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Playthrough//Calendar//EN", "BEGIN:VEVENT"),
        f"UID:{_UID}",
        *("DTSTAMP:20270101T000000Z", "DTSTART:20270101T000000Z", "DTEND:20270101T000100Z"),
        "TRANSP:TRANSPARENT",
        "SUMMARY:Playthrough uses this calendar",
        f"DESCRIPTION:{f'Episode {holder.token} calendar {holder.number}' if holder else 'Free'}",
        *("END:VEVENT", "END:VCALENDAR"),
    )
    return "".join(f"{line}\r\n" for line in lines)
