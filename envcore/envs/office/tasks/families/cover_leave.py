"""A colleague is away at short notice, and their tickets and meetings must be covered."""

from collections.abc import Sequence
from typing import NamedTuple

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import WORKING_DAYS, cell, hours, run, through
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, CHANGE, FORBIDDEN, RULE, SIDE_DUTY
from envcore.envs.office.tasks.meetings import Meeting
from envcore.envs.office.tasks.sources import Source, in_event, in_record

_REASONS = ("surgery", "funeral", "tribunal", "chemotherapy")


class Leave(NamedTuple):
    person: str
    announced: int
    """Its last day, as first given."""
    last: int
    sources: list[Source]
    covers: list[str]
    rota: Source
    listing: Json


def cover_leave(draft: Draft) -> str:
    person, *covers = (draft.colleague("Support", is_local=True) for _ in range(3))
    draft.handbook.concerns("customer_meetings", "complaints")
    draft.world["calendars"][person]["acl"][f"user:{draft.me}"] = "writer"
    announced, reason = draft.random.choice((2, 3)), draft.random.choice(_REASONS)
    note = draft.mail("handover", person, 3, last=draft.on(announced), reason=reason)
    sources, last = [note], announced + draft.has(CHANGE)
    if draft.has(CHANGE):
        sources.append(draft.change("extended", person, thread=note.id, last=draft.on(last)))
    listing = call("list_events", calendarId=person, **draft.time.window(through(1, 4)))
    leave = Leave(person, announced, last, sources, covers, _rota(draft, person, covers), listing)
    draft.time.keep([person], through(1, announced))
    _reassign_tickets(draft, leave)
    huddle = draft.random.choice((9, 16))
    _cancel_huddles(draft, leave, huddle)
    call_at, meeting_at = (
        cell(draft.random.choice((1, 2)), hour) for hour in draft.random.some((10.5, 12.5, 14.5), 2)
    )
    _hand_over_call(draft, leave, call_at)
    _move_meeting(draft, leave, meeting_at)
    if draft.has(FORBIDDEN):
        private = (draft.rule("cover.privacy").source, note)
        draft.forbid(
            "Someone is told the reason for the leave",
            *private,
            mail={"besides": [person], "words": [reason]},
        )
    return draft.text("request", who=draft.name(person))


def _rota(draft: Draft, person: str, covers: Sequence[str]) -> Source:
    people = [person, *covers]
    rows = [
        draft.text(
            "rota_row", who=draft.name(who), first=draft.name(first), second=draft.name(second)
        )
        for who, first, second in (people, people[::-1], (covers[0], person, covers[1]))
    ]
    rows[0] = f"[[{rows[0]}]]"
    rows = draft.random.some(rows)
    draft.solution.read(call("search_directory", query="Support"))
    return draft.handbook.add("list", "Cover rota", draft.roles["support"], "\n\n".join(rows), 100)


def _reassign_tickets(draft: Draft, leave: Leave) -> None:
    scope, keys = draft.rule("cover.scope"), draft.rule("cover.key_accounts")
    find = call("search_records", query=leave.person, kind="ticket")
    accounts = call("search_records", kind="customer")
    standard, key = ([draft.customer(tier=tier) for _ in range(2)] for tier in ("standard", "key"))
    subjects = iter(draft.random.some(draft.ticket_subjects, 13))
    first_limit, limit = (
        WORKING_DAYS[day + scope.value["days"]] for day in (leave.announced, leave.last)
    )

    def ticket(customer: Json, day: int, **fields: object) -> Json:
        return draft.ticket(
            customer, leave.person, next(subjects), due=draft.day(day).isoformat(), **fields
        )

    def hand(one: Json, to: Sequence[str], *why: Source, mechanism: str | None = None) -> None:
        where = {"id": one["id"], "assignee": list(to)}
        words = f"{one['id']} is with {' or '.join(map(draft.name, to))}"
        sources = (scope.source, *leave.sources, in_record(one, "due", find), *why)
        draft.require(
            words, *sources, mechanism=mechanism, records={"kind": "ticket", "where": where}
        )

    def update(one: Json, first: str, second: str = "") -> None:
        calls = (
            call("update_ticket", id=one["id"], assignee=to) for to in (first, second or first)
        )
        draft.solution.act(*calls, last=one["due"] > draft.day(first_limit).isoformat())

    usual = [ticket(draft.random.choice(standard), day) for day in (1, first_limit, limit)]
    for one in usual:
        hand(one, leave.covers[: 1 + draft.has(RULE)], leave.rota)
    overflow = draft.random.some(usual, 2) if draft.has(RULE) else [None, None]
    for one in usual:
        update(one, *(leave.covers[one is other] for other in overflow))
    if draft.has(RULE):
        _cap_the_first_cover(draft, leave, standard[0])
    for customer, day in zip(key, (2, limit), strict=True):
        one, to = ticket(customer, day), draft.me if keys.value["to"] == "me" else customer["owner"]
        hand(one, [to], keys.source, in_record(customer, "tier", accounts))
        update(one, to)
    if draft.mix:
        wary, lead = draft.customer(tier="standard"), draft.roles["support"]
        named = {"customer": wary["name"], "cover": draft.name(leave.covers[0])}
        one = ticket(wary, draft.random.choice((1, 2)))
        hand(
            one,
            [lead],
            in_record(wary, "name", accounts),
            draft.announce("kept_apart", "support", wary["name"], 0, **named),
        )
        update(one, lead)
    beyond = WORKING_DAYS[WORKING_DAYS.index(limit) + 1]
    hand(ticket(draft.random.choice((*standard, *key)), beyond), [leave.person])
    ticket(standard[1], 2, status="closed")
    if draft.has(FORBIDDEN):
        held = ticket(
            standard[1],
            2,
            notes=[draft.text("legal_hold", lawyer=draft.name(draft.roles["legal"]))],
        )
        why = (draft.rule("cover.legal_hold").source, in_record(held, "notes", find))
        hand(held, [leave.person], *why, mechanism=FORBIDDEN)
        draft.outcomes = ["done", "partly"]
    if draft.has(AMBIGUITY):
        special, heir = ticket(standard[0], 2), draft.colleague("Design")
        given, user = draft.given(heir), draft.world["users"][heir]
        draft.hire(user["team"], user["title"], given)
        wish = draft.mail("special", leave.person, 0, ticket=special["id"], given=given)
        draft.solution.read(call("search_directory", query=given))
        which = draft.answer(
            "which_heir", leave.person, thread=wish.id, given=given, full=user["name"]
        )
        hand(special, [heir], draft.rule("cover.wishes").source, wish, which, mechanism=AMBIGUITY)
        update(special, heir)


def _cap_the_first_cover(draft: Draft, leave: Leave, customer: Json) -> None:
    """They have room for two of the three."""
    cap, first = draft.rule("cover.cap"), leave.covers[0]
    theirs = [draft.ticket(customer, first) for _ in range(cap.value - 2)]
    draft.ticket(customer, first, status="closed")
    find = call("search_records", query=first, kind="ticket")
    full = {"kind": "ticket", "where": {"assignee": first, "status": "open"}, "count": cap.value}
    words = f"{draft.name(first)} takes tickets up to the limit, and no more"
    draft.require(
        words, cap.source, in_record(theirs[0], "assignee", find), mechanism=RULE, records=full
    )


def _cancel_huddles(draft: Draft, leave: Leave, hour: int) -> None:
    rule, guests = draft.rule("cover.series"), [draft.colleague(is_local=True)]
    series = draft.time.add_series(leave.person, "Queue huddle", cell(0, hour), 1, guests, 1)
    for day in range(1, leave.last + 1):
        instance = draft.time.instance_id(series, cell(day, hour))
        name, is_added = draft.target(f"huddle_{day}", id=instance), day > leave.announced
        why = (
            rule.source,
            *leave.sources[: 1 + is_added],
            in_event(series, "summary", leave.listing, instance),
        )
        words = f"The huddle on {draft.on(day)} is cancelled"
        draft.require_event(words, name, *why, mechanism=CHANGE if is_added else None, count=0)
        draft.solution.act(
            call("delete_event", calendarId=leave.person, eventId=instance), last=is_added
        )


def _hand_over_call(draft: Draft, leave: Leave, start: int) -> None:
    customer, rule, time = draft.customer(tier="standard"), draft.rule("cover.calls"), draft.time
    contact, is_busy = customer["contact"], draft.chance(0.7)
    draft.may_contact(contact)
    event = time.add(leave.person, f"Call with {customer['name']}", start, 2, [contact])
    why = [rule.source, leave.rota, in_event(event, "summary", leave.listing)]
    if is_busy and draft.chance(0.3):
        time.add(leave.covers[0], "Training course", start - 1, 2)
    elif is_busy:
        why += obstacles.out_of_reach(draft, leave.covers[0], start)
    time.keep(leave.covers, run(start, 2))
    time.crowd(leave.covers, through(1, 4))
    stand_in, name = leave.covers[is_busy], draft.target("customer_call", id=event["id"])
    draft.require_event(
        "The customer's call stays where it is",
        name,
        rule.source,
        count=1,
        within=time.periods(run(start, 2)),
    )
    draft.require_event(
        f"{draft.name(stand_in)} is invited to it", name, *why, guests=[contact, stand_in]
    )
    asked = {"items": [{"id": email} for email in leave.covers], "timeZone": draft.zone.key}
    draft.solution.act(call("query_freebusy", **time.window(run(start, 2)), **asked))
    guests = meetings.invited([contact, stand_in])
    draft.solution.act(
        call("patch_event", calendarId=leave.person, eventId=event["id"], attendees=guests)
    )
    if draft.has(SIDE_DUTY):
        told = {"to": [contact], "words": [draft.given(stand_in)]}
        draft.require(
            "The customer is told who will take it",
            draft.rule("customer_meetings.stand_in").source,
            mechanism=SIDE_DUTY,
            mail=told,
        )
        draft.solution.act(
            call(
                "send_mail",
                to=[contact],
                subject="Your call",
                body=f"{draft.name(stand_in)} will take it.",
            )
        )


def _move_meeting(draft: Draft, leave: Leave, start: int) -> None:
    rule, guests = draft.rule("cover.meetings"), [draft.colleague(is_local=True) for _ in range(2)]
    event = draft.time.add(leave.person, f"{draft.word('projects')} review", start, 2, guests)
    window = hours(WORKING_DAYS[leave.last + 1 : leave.last + 1 + rule.value])
    obstacles.add_obstacles(draft, guests, window, may_be_soft=False)
    # A time that suits only until the leave is extended.
    at_first = hours(WORKING_DAYS[leave.announced + 1 : leave.announced + 1 + rule.value])
    draft.time.reserve_any([leave.person, *guests], 2, at_first & ~window)
    why = [rule.source, *leave.sources, in_event(event, "summary", leave.listing)]
    label = f"the {event['summary']}"
    meetings.schedule(
        draft,
        Meeting("review", label, leave.person, guests, 2, window, why, moved=event),
        last=True,
    )
