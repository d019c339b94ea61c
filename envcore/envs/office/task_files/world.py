"""Mail, documents and records as a task file has them."""

import datetime as dt
from collections.abc import Iterator
from typing import Literal

from pydantic import ConfigDict, Field

from envcore.core.contract.task_file import Mistake, Part
from envcore.core.data import Json, quoted
from envcore.core.world import Tables
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.task_files.world import MOST_ROWS, CalendarWorld, Key, repeated
from envcore.envs.calendar.tools.fields import Address
from envcore.envs.calendar.world.times import parse_instant, written
from envcore.envs.office.tools.records import Kind
from envcore.envs.office.world.messages import by_time

_NEEDED = {"payment": ("order", "amount"), "refund": ("order", "amount")}


class Message(Part):
    id: Key
    thread: Key | None = Field(None, description="The id of the first message of its thread")
    at: str = Field(description="In the user's zone, unless it has an offset")
    sender: Address = Field(alias="from")
    to: list[Address] | None = Field(None, min_length=1, description="By default, the user")
    cc: list[Address] | None = None
    subject: str
    body: str
    folder: Literal["inbox", "archive", "sent"] = "inbox"
    unread: bool = False


class Document(Part):
    id: Key
    kind: str = Field("handbook", description="Such as handbook, memo or agreement")
    title: str
    owner: Address
    date: dt.date
    text: str


class Record(Part):
    """It may have any other fields. `customer`, `order` and `about` link it to another record."""

    model_config = ConfigDict(extra="allow")

    id: Key
    kind: Kind
    name: str | None = None
    customer: Key | None = None
    order: Key | None = None
    about: Key | None = None
    amount: int | float | None = Field(None, description="Payments and refunds need one")
    notes: list[str] | None = None


class OfficeWorld(CalendarWorld):
    contacts: dict[Address, str] = Field({}, description="Outsiders' names, by address")
    documents: list[Document] = Field([], max_length=MOST_ROWS)
    records: list[Record] = Field([], max_length=MOST_ROWS)
    mail: list[Message] = Field([], max_length=MOST_ROWS)

    @classmethod
    def written(cls, world: Tables, brief: Json) -> Json:
        contacts, documents, records, mail = (
            world.get(t, {}) for t in ("contacts", "documents", "records", "mail")
        )
        return super().written(world, brief) | {
            "contacts": {email: contact["name"] for email, contact in contacts.items()},
            "documents": sorted(documents.values(), key=lambda one: (one["kind"], one["title"])),
            "records": list(records.values()),
            "mail": [
                {**one, "thread": None if one["thread"] == one["id"] else one["thread"]}
                for one in sorted(mail.values(), key=by_time, reverse=True)
            ],
        }

    def tables(self) -> Tables:
        return super().tables() | {
            "contacts": {email: {"name": name} for email, name in self.contacts.items()},
            "documents": {one.id: one.model_dump(mode="json") for one in self.documents},
            "records": {one.id: one.model_dump(exclude_none=True) for one in self.records},
            "mail": {one.id: self._stored(one) for one in self.mail},
        }

    def mistakes(self) -> Iterator[Mistake]:
        if of_calendars := list(super().mistakes()):
            yield from of_calendars
            return
        for table in ("documents", "records", "mail"):
            yield from repeated(("world", table), [one.id for one in getattr(self, table)])
        messages, records = {one.id for one in self.mail}, {one.id for one in self.records}
        for number, message in enumerate(self.mail):
            if message.thread and message.thread not in messages:
                yield (
                    ("world", "mail", number, "thread"),
                    f"There is no message {quoted(message.thread)}.",
                )
            try:
                self._stored(message)
            except ToolError as error:
                yield ("world", "mail", number, "at"), f"{error} {error.failure['hint']}"
        for number, record in enumerate(self.records):
            for field in (f for f in _NEEDED.get(record.kind, ()) if getattr(record, f) is None):
                yield ("world", "records", number), f"A {record.kind} needs its {field}."
            for field, key in (("customer", record.customer), ("order", record.order)):
                if key and key not in records:
                    yield ("world", "records", number, field), f"There is no record {quoted(key)}."

    def _stored(self, message: Message) -> Json:
        fields = message.model_dump(
            by_alias=True, exclude_none=True, exclude=set() if message.unread else {"unread"}
        )
        at = written(parse_instant(message.at, "at", self.zone), self.zone)
        folder = "sent" if message.sender == self.user else message.folder
        return {"thread": message.id, "to": [self.user], **fields, "at": at, "folder": folder}
