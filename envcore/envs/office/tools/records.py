"""Tools for customers, orders, payments, refunds and tickets."""

from typing import Literal

from pydantic import Field

from envcore.core.data import Json, quoted
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools.fields import Address, Line, Text
from envcore.envs.office.tools.base import Id, OfficeTool, Page, existing_id, paged, stored
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.search import finder, terms

Kind = Literal["customer", "order", "payment", "refund", "ticket"]
Queue = Literal["support", "finance", "quality", "facilities", "people", "legal", "security"]
Priority = Literal["low", "normal", "high", "urgent"]
TicketStatus = Literal["open", "closed", "cancelled"]

LINKS = ("customer", "order", "about")
_PAGE_SIZE = 15
_FIRST_NEW_NUMBER = 9000


class SearchRecords(OfficeTool):
    """Records in whose values all the words occur, such as a name, an id, an address or 'open'."""

    tool_name = "search_records"
    query: Line = ""
    kind: Kind | None = None
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        records, wanted = call.world["records"], terms(self.query)

        def matches(record: Json) -> bool:
            customer = records.get(record.get("customer", ""), {}).get("name", "")
            text = " ".join((customer, *map(str, record.values()))).lower()
            return all(finder(term)(text) for term in wanted)

        of_kind = (one for _, one in sorted(records.items()) if self.kind in (None, one["kind"]))
        shown, more = paged(list(filter(matches, of_kind)), self.page, _PAGE_SIZE)
        return {"records": list(shown), **more}


class GetRecord(OfficeTool):
    """A record, and those that refer to it, such as an order's payments and refunds."""

    tool_name = "get_record"
    id: Id
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        record = stored(call, "records", self.id)
        shown, more = paged(_referring_to(call, record["id"]), self.page, _PAGE_SIZE)
        return {"record": record, "related": list(shown), **more}


class IssueRefund(OfficeTool):
    """Pay money back on an order. It cannot be undone."""

    tool_name = "issue_refund"
    orderId: Id
    amount: float = Field(ge=0.01, le=1e9, description="In dollars")
    reason: Line

    def act(self, call: OfficeCall) -> Json:
        order = _of_kind(call, self.orderId, "order")
        signs = {"payment": 1, "refund": -1}
        related = (one for one in _referring_to(call, order["id"]) if one.get("status") != "failed")
        left = sum(signs[one["kind"]] * one["amount"] for one in related if one["kind"] in signs)
        if (amount := round(self.amount, 2)) > round(left, 2):
            raise invalid(f"Only ${left:,.2f} of what was paid on {order['id']} is left to refund.")
        fields = {"order": order["id"], "amount": amount, "reason": self.reason}
        return _added(call, "REF", {"kind": "refund", **fields})


class CreateTicket(OfficeTool):
    """Open a ticket in a team's queue."""

    tool_name = "create_ticket"
    queue: Queue
    about: Id = Field(description="The id of a record, an event or a message")
    subject: Line
    priority: Priority = "normal"
    note: Text = ""

    def act(self, call: OfficeCall) -> Json:
        fields = {"queue": self.queue, "about": existing_id(call.world, self.about)}
        fields |= {"subject": self.subject, "priority": self.priority, "status": "open"}
        notes = [self.note] if self.note else []
        return _added(call, "TCK", {"kind": "ticket", **fields, "notes": notes})


class UpdateTicket(OfficeTool):
    """Change the given fields, or add a note. Cancel one that you opened by mistake."""

    tool_name = "update_ticket"
    id: Id
    assignee: Address | None = None
    priority: Priority | None = None
    queue: Queue | None = None
    status: TicketStatus | None = None
    note: Text = ""

    def act(self, call: OfficeCall) -> Json:
        ticket = _of_kind(call, self.id, "ticket")
        if self.assignee and "workingHours" not in call.world["users"].get(self.assignee, {}):
            raise invalid(f"No colleague has the address {self.assignee}.", "Try search_directory.")
        changes = self.model_dump(exclude={"id", "note"}, exclude_none=True)
        changes |= {"notes": [*ticket.get("notes", ()), self.note]} if self.note else {}
        call.world.put("records", ticket["id"], ticket | changes)
        return {"record": ticket | changes}


def _referring_to(call: OfficeCall, key: str) -> list[Json]:
    records = sorted(call.world["records"].items())
    return [one for _, one in records if key in map(one.get, LINKS)]


def _of_kind(call: OfficeCall, given: str, kind: Kind) -> Json:
    if (record := stored(call, "records", given))["kind"] != kind:
        raise invalid(f"{quoted(given)} is no {kind}: its kind is {record['kind']}.")
    return record


def _added(call: OfficeCall, prefix: str, fields: Json) -> Json:
    while (key := f"{prefix}-{_FIRST_NEW_NUMBER + call.next_number(prefix)}") in call.world[
        "records"
    ]:
        pass
    record = {"id": key, **fields, "date": call.local_time[:10]}
    call.world.put("records", key, record)
    return {"record": record}
