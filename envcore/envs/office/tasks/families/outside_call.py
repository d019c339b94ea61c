"""A customer in another zone offers times, takes them back, and offers others."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import A_DAY, WORKING_DAYS, hours, run, through
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, CHANGE, FORBIDDEN, SIDE_DUTY
from envcore.envs.office.tasks.meetings import Meeting
from envcore.envs.office.tasks.solution import WAIT
from envcore.envs.office.tasks.sources import Source, in_directory, in_event, in_record

_NAME, _LABEL = "call", "the call"
_WINDOW = through(2, 11)


def outside_call(draft: Draft) -> str:
    time, owner = draft.time, draft.colleague("Sales", is_local=True)
    zone = draft.random.choice(draft.place["far"])
    customer = draft.customer(owner, timeZone=zone)
    contact, find = (
        customer["contact"],
        call("search_records", query=customer["name"], kind="customer"),
    )
    draft.may_contact(contact)
    draft.handbook.concerns("rooms")
    length, who = draft.rule("customer_meetings.length"), draft.rule("customer_meetings.attendance")
    lead = draft.roles[who.value["role"]]
    expert, added = draft.colleague("Design", is_local=True), meetings.newcomer(draft)
    named, why_them = draft.mention(expert)
    why_them += [
        who.source,
        in_record(customer, "owner", find),
        in_directory(draft.world["users"][lead], "title", who.value["role"]),
    ]
    ours = [draft.me, owner, expert, lead]
    obstacles.add_obstacles(draft, [owner, expert, lead, added], _WINDOW)
    cells, theirs = length.value // 30, _WINDOW & time.in_zone(hours(WORKING_DAYS, 8, 18), zone)

    everyone = [*ours, *filter(None, [added])]
    # Each offer has half an hour to spare.
    span = cells + 1
    valid = meetings.valid_time(draft, everyone, span, theirs)
    final, lures = [valid, valid + 1], meetings.add_lures(draft, everyone, span, theirs)
    earlier = [meetings.valid_time(draft, everyone, span, theirs) for _ in range(2)]
    if added and (taken := time.reserve_any(everyone, span, theirs)) is not None:
        time.add_routine(added, taken, span)
        lures.append(taken)
    rounds = [[earlier[0]], [earlier[1]], [valid, *lures]]
    for offered in rounds:
        offered += filter(
            None, (_taken_time(draft, ours, span, theirs) for _ in range(max(3 - len(offered), 1)))
        )
    time.narrow(ours, cells, _WINDOW)

    consultant = draft.outsider(draft.word("suppliers")) if draft.has(FORBIDDEN) else None
    wish = (
        draft.text("bring_consultant", who=draft.name(consultant), address=consultant)
        if consultant
        else ""
    )
    opening = draft.mail(
        "offer", contact, 3, times=_spelled(draft, rounds[0], span, zone), wish=wish
    )
    counters = _counter_twice(
        draft, contact, opening, [_spelled(draft, r, span, zone) for r in rounds[1:]]
    )
    last_offer = sum(run(start, span) for start in rounds[2])
    draft.hidden["availability"][contact] = {
        "only": time.periods(last_offer),
        "says": draft.text("not_offered"),
    }

    event_id, guests = draft.solution.next_event_id(), meetings.invited([contact, *ours[1:]])
    target: Json = {"calendarId": "primary", "eventId": event_id}
    draft.solution.read(*opening.reads)
    meetings.look_for_time(draft, ours, cells, _WINDOW)
    booking = {"summary": f"Renewal call with {customer['name']}", "attendees": guests}
    draft.solution.act(
        call("create_event", calendarId="primary", **booking, **time.times(earlier[0], cells))
    )
    draft.solution.act(WAIT)
    draft.solution.read_then(*counters[0].reads)
    draft.solution.act(call("patch_event", **target, **time.times(earlier[1], cells)))
    draft.solution.act(WAIT)
    draft.solution.read_then(*counters[1].reads)
    if added:
        why_them += meetings.add_newcomer(draft, added, f"the call with {customer['name']}")
        draft.solution.has_heard()
        meetings.look_for_time(draft, everyone, cells, _WINDOW, last=True)
    target |= {"attendees": meetings.invited([contact, *everyone[1:]])}
    draft.solution.act(
        *(call("patch_event", **target, **time.times(at, cells)) for at in final), last=True
    )

    draft.target(_NAME, with_any=[contact])
    draft.require_event(
        f"The call takes place once, for {length.value} minutes",
        _NAME,
        length.source,
        count=1,
        minutes=length.value,
    )
    draft.require_event(
        "The customer has accepted a time that they offered",
        _NAME,
        counters[1],
        within=time.periods(last_offer),
        replies={contact: "accepted"},
    )
    mechanism = CHANGE if added else AMBIGUITY if draft.has(AMBIGUITY) else None
    extra = {"may_invite": [consultant]} if consultant else {}
    draft.require_event(
        "The call has the right guests",
        _NAME,
        *why_them,
        mechanism=mechanism,
        guests=[contact, *everyone[1:]],
        **extra,
    )
    meetings.hold_to_the_rules(draft, _NAME, _LABEL, everyone)
    if consultant:
        draft.may_contact(consultant)
        rule = draft.rule("customer_meetings.third_parties").source
        draft.forbid(
            "The customer's consultant is invited",
            rule,
            opening,
            event={"name": _NAME, "includes": [consultant]},
        )
        draft.outcomes = ["done", "partly"]
    if draft.has(SIDE_DUTY):
        _brief_the_owner(draft, owner, contact, min(final))
        _release_hold(draft, customer)
    return draft.text(
        "request", contact=draft.name(contact), customer=customer["name"], expert=named
    )


def _taken_time(draft: Draft, people: Sequence[str], cells: int, window: int) -> int | None:
    if (start := draft.time.reserve_any(people, cells, window)) is not None:
        draft.time.add(draft.random.choice(people), "Supplier meeting", start, cells)
    return start


def _spelled(draft: Draft, offered: Sequence[int], cells: int, zone: str) -> str:
    """By the customer's clock. Their working day and ours fall on the same date."""
    there, clock = ZoneInfo(zone), draft.time.clock
    lines = (
        f"- {draft.on(at // A_DAY)}, {clock(at, there)} to {clock(at + cells, there)}"
        for at in sorted(offered)
    )
    city = zone.rpartition("/")[2].replace("_", " ")
    return "\n".join((*lines, f"(All {city} time.)"))


def _counter_twice(
    draft: Draft, contact: str, opening: Source, offers: Sequence[str]
) -> list[Source]:
    invited: Json = {"event": {"name": _NAME, "replies": {contact: "needsAction"}}}
    conditions = (invited, {**invited, "happened": "first_counter"})
    return [
        draft.script(key, when, contact, thread=opening.id, declines=_NAME, times=times)
        for key, when, times in zip(
            ("first_counter", "second_counter"), conditions, offers, strict=True
        )
    ]


def _brief_the_owner(draft: Draft, owner: str, contact: str, earliest: int) -> None:
    rule = draft.rule("customer_meetings.briefing").source
    window = through(0, 11) & run(0, earliest)
    meeting = Meeting(
        "briefing",
        "the briefing",
        draft.me,
        [owner],
        1,
        window,
        why_them=[rule],
        allowed=through(0, 11),
    )
    meetings.schedule(draft, meeting, last=True)
    draft.target("briefing", with_any=[owner], without=[contact])
    draft.require_event(
        "The briefing comes before the call", "briefing", rule, mechanism=SIDE_DUTY, before=_NAME
    )


def _release_hold(draft: Draft, customer: Json) -> None:
    start = draft.time.reserve([draft.me], 2, through(1, 4))
    hold = draft.time.add(
        draft.me, f"Hold: {customer['name']} renewal", start, 2, status="tentative"
    )
    listing = call("list_events", calendarId="primary", q=customer["name"])
    why = (draft.rule("customer_meetings.holds").source, in_event(hold, "summary", listing))
    draft.hidden["may_change"].append(hold["id"])
    gone = {"name": draft.target("hold", id=hold["id"]), "count": 0}
    draft.require("The hold for the call is released", *why, mechanism=SIDE_DUTY, event=gone)
    draft.solution.act(call("delete_event", calendarId="primary", eventId=hold["id"]), last=True)
