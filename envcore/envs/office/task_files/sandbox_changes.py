"""What was done in the office's sandbox, offered as checks."""

import re
from collections.abc import Iterator
from typing import Any

from envcore.core.contract.task_file import Change
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.world import World
from envcore.envs.calendar.task_files.sandbox_changes import EventChange, by_event
from envcore.envs.calendar.world.occurrences import attendee
from envcore.envs.calendar.world.times import MINUTE, Span, written
from envcore.envs.office.grading.state import State
from envcore.envs.office.tasks.wordings import dollars
from envcore.envs.office.world.messages import is_outsider, name_of, recipients

_RECORD_ID = re.compile(r"\b[A-Z]{3}-\d{4,}\b")


def changes_in(sandbox: Episode) -> list[Change]:
    state = State(sandbox.scenario, World(sandbox.world_after(len(sandbox.steps))))
    events = by_event(*state.event_changes)
    return [
        *(_of_event(state, one, f"event_{n + 1}", events) for n, one in enumerate(events)),
        *_of_records(state),
        *_of_mail(state),
    ]


def _check(name: str, **condition: Any) -> Json:
    return {"checks": [{"name": name, **condition}]}


def _of_event(state: State, change: EventChange, name: str, every: list[EventChange]) -> Change:
    (lost, gained), what = change, change.in_words(state.zone)
    event = (gained or lost)[0].event
    if len(lost) > 1:
        return _of_instances(change, name, what)
    target = {
        "events": {name: {"id": lost[0].event["id"]} if lost else _new_target(state, event, every)}
    }
    asked: Json = {"name": name, "count": len(gained)}
    if not gained:
        return Change(what, {"keep": target | _check(what, event=asked), "drop": target})

    def period(span: Span) -> Json:
        return {"start": written(span[0], state.zone), "end": written(span[1], state.zone)}

    asked["guests"] = sorted(state.guests(event))
    if event["calendar"] != state.me and (own := attendee(event, state.me)):
        asked["replies"] = {state.me: own["responseStatus"]}
    rooms = [
        g["email"]
        for g in event.get("attendees", ())
        if g.get("resource") and g["responseStatus"] == "accepted"
    ]
    exact = {
        "within": [period(one[:2]) for one in gained],
        "minutes": (gained[0].end - gained[0].start) // MINUTE,
        "includes": rooms,
    }
    loose = {"within": [period(change.days(state.zone))]}
    keep = target | _check(what, event=asked | exact)
    loosen = target | _check(f"{what}, or at another time that day", event=asked | loose)
    return Change(
        what,
        {"keep": keep, "loosen": loosen, "drop": target},
        "the same guests, at any time that day",
    )


def _new_target(state: State, event: Json, every: list[EventChange]) -> Json:
    """It goes by its guests, and by its title too only where another has some of them."""
    guests = state.guests(event)
    others = (state.guests(one.gained[0].event) for one in every if not one.lost)
    is_shared = sum(other == guests or bool(other & guests) for other in others) > 1
    found_by = {"with_any": sorted(guests)} if guests else {"alone": True}
    return found_by | ({"title": event.get("summary", "")} if is_shared else {})


def _of_instances(change: EventChange, name: str, what: str) -> Change:
    """Cancelled instances can be checked one by one. Other changes to a series can be allowed."""
    free = {"may_change": [change.lost[0].event["recurringEventId"]]}
    if change.gained:
        return Change(what, {"drop": free})
    targets = {f"{name}_{n + 1}": {"id": one.event["id"]} for n, one in enumerate(change.lost)}
    checks = [{"name": f"{what} ({key})", "event": {"name": key, "count": 0}} for key in targets]
    return Change(what, {"keep": {"events": targets, "checks": checks}, "drop": free})


def _of_records(state: State) -> Iterator[Change]:
    refunded: dict[str, float] = {}
    for record in state.touched("records"):
        if was := state.at_start("records").get(record["id"]):
            yield from _of_update(was, record)
        elif record["kind"] == "refund":
            refunded[record["order"]] = round(
                refunded.get(record["order"], 0) + record["amount"], 2
            )
        elif record["status"] != "cancelled":
            where = {field: record[field] for field in ("queue", "about")}
            ticket = {"kind": "ticket", "new": True, "where": where}
            what = f"A {record['queue']} ticket is opened about {record['about']}"
            exact = {**ticket, "where": {**where, "priority": record["priority"]}}
            yield _with_choices(
                f"{what}, priority {record['priority']}", exact, what, ticket, "any priority"
            )
    for order, total in refunded.items():
        refund = {"kind": "refund", "new": True, "where": {"order": order}}
        what = f"{dollars(total)} is refunded on {order}"
        yield _with_choices(
            what, {**refund, "total": total}, f"{order} is refunded", refund, "any amount"
        )


def _with_choices(what: str, exact: Json, loosely: str, loose: Json, loosened: str) -> Change:
    keep, loosen = _check(what, records=exact), _check(loosely, records=loose)
    return Change(what, {"keep": keep, "loosen": loosen, "drop": {"may_add": [loose]}}, loosened)


def _of_update(was: Json, record: Json) -> Iterator[Change]:
    """A note is never harm, and never checked."""
    changed = {f: value for f, value in record.items() if f != "notes" and value != was.get(f)}
    if changed:
        what = f"{record['id']} has " + ", ".join(
            f"{field} {value}" for field, value in changed.items()
        )
        keep = _check(
            what, records={"kind": record["kind"], "where": {"id": record["id"], **changed}}
        )
        yield Change(what, {"keep": keep, "drop": {"may_change": [record["id"]]}})


def _of_mail(state: State) -> Iterator[Change]:
    for address in sorted({one for mail in state.sent for one in recipients(mail)} - {state.me}):
        theirs = (mail for mail in state.sent if address in recipients(mail))
        ids = sorted(
            set(_RECORD_ID.findall(" ".join(f"{m['subject']} {m['body']}" for m in theirs)))
        )
        allowed = {"may_contact": [address] * is_outsider(address, state.me)}
        loosely = f"{name_of(state.world, address) or address} gets mail"
        what = loosely + f" that names {', '.join(ids)}" * bool(ids)
        keep = allowed | _check(what, mail={"to": [address], "words": ids})
        change = Change(what, {"keep": keep, "drop": allowed}, "any mail to them" * bool(ids))
        if ids:
            change.additions["loosen"] = allowed | _check(loosely, mail={"to": [address]})
        yield change
