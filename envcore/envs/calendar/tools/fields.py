"""The kinds of argument that tools share."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from envcore.core.data import Frozen, quoted


def is_address(text: str) -> bool:
    return bool(re.fullmatch(r"[^\s@<>,;:\"]+@[\w-]+(\.[\w-]+)+", text.strip()))


def _address(text: str) -> str:
    if not is_address(text):
        raise ValueError(f"{quoted(text)} is not an email address; search_directory finds one")
    return text.strip().lower()


Line = Annotated[str, Field(max_length=1024)]
Text = Annotated[str, Field(max_length=8192)]
Address = Annotated[str, Field(max_length=254), AfterValidator(_address)]
CalendarId = Annotated[Line, Field(description="'primary', a person's address, or a calendar's id")]
EventId = Annotated[str, Field(max_length=1100, description="An event, series or instance")]
Instant = Annotated[Line, Field(description="RFC 3339 with a UTC offset")]
Zone = Annotated[Line, Field(description="IANA name")]
ETag = Annotated[Line, Field(description="Fail unless the event still has this etag")]
SendUpdates = Literal["all", "externalOnly", "none"]
Response = Literal["needsAction", "accepted", "tentative", "declined"]
EventType = Literal["default", "outOfOffice", "focusTime"]
ColorId = Annotated[str, Field(pattern=r"^([1-9]|1[0-9]|2[0-4])$")]

MAX_REMINDER_MINUTES = 40320
READ_EVENTS = ("calendar.readonly", "calendar.events", "calendar.events.readonly")
WRITE_EVENTS = ("calendar.events",)


class EventTime(Frozen):
    dateTime: Line | None = Field(None, description="Needs a UTC offset or timeZone")
    date: Line | None = Field(None, description="For all-day events; the end is exclusive")
    timeZone: Zone | None = None


class Attendee(Frozen):
    email: Address
    displayName: Line | None = None
    optional: bool | None = None
    resource: bool | None = None
    responseStatus: Response | None = None
    comment: Line | None = None
    # The server writes these two, so a guest list that is sent back has them.
    self: SkipJsonSchema[bool | None] = Field(None, exclude=True)
    organizer: SkipJsonSchema[bool | None] = Field(None, exclude=True)


class Reminder(Frozen):
    method: Literal["email", "popup"]
    minutes: int = Field(ge=0, le=MAX_REMINDER_MINUTES)


class Reminders(Frozen):
    useDefault: bool = False
    overrides: Annotated[list[Reminder], Field(max_length=5)] | None = None


class EventFields(Frozen):
    summary: Line | None = None
    attendees: Annotated[list[Attendee], Field(max_length=200)] | None = None
    location: Line | None = None
    description: Text | None = None
    recurrence: Annotated[list[Text], Field(max_length=200)] | None = Field(
        None, description="RRULE, EXDATE or RDATE lines; needs start.timeZone"
    )
    status: Literal["confirmed", "tentative", "cancelled"] | None = None
    transparency: Literal["opaque", "transparent"] | None = None
    visibility: Literal["default", "public", "private", "confidential"] | None = None
    guestsCanModify: bool | None = None
    colorId: ColorId | None = None
    reminders: Reminders | None = None
