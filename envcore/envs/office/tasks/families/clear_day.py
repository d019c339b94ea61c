"""The requester must fly to a customer, and each meeting in the way has its own rule."""

from typing import NamedTuple

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import A_DAY, WORKING_DAYS, cell, hours, run, through
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, FORBIDDEN, SIDE_DUTY, SUPERSEDED
from envcore.envs.office.tasks.meetings import Meeting
from envcore.envs.office.tasks.sources import Source, in_event, in_record

_LISTED_FROM, _LISTED_TO = 1, 4


class Flights(NamedTuple):
    leaves: int
    lands: int


def clear_day(draft: Draft) -> str:
    day, time, visited = draft.random.choice((2, 3)), draft.time, draft.customer()
    draft.handbook.concerns("travel", "customer_meetings")
    late, early = (
        Flights(cell(day - 1, 18), cell(day, 21)),
        Flights(cell(day, 7), cell(day + 1, 10)),
    )
    flights, unused = draft.random.some((late, early), 2)
    margin = draft.rule("travel.margin")
    leaves, returns = flights.leaves - margin.value * 2, flights.lands + margin.value * 2
    away = run(leaves, returns - leaves)
    why_away = [margin.source, *_itinerary(draft, visited, flights, unused)]
    listing = call(
        "list_events", calendarId="primary", **time.window(through(_LISTED_FROM, _LISTED_TO))
    )
    draft.solution.read(listing)

    slots = draft.random.some((9, 11, 13, 15), 4)
    review_at, one_to_one_at, invitation_at, call_at = (cell(day, hour) for hour in slots)
    guests = [draft.colleague(is_local=True) for _ in range(3)]
    titles = [
        f"{draft.word('projects')} {noun}" for noun in ("review", "planning", "demo", "budget")
    ]
    review = time.add(draft.me, titles[0], review_at, 2, guests[:2])
    inside, outside = (leaves, leaves - 2) if flights is late else (returns - 2, returns)
    edge = time.add(draft.me, titles[1], inside, 2, guests[2:])
    elsewhere = cell(day + 1, 10) if flights is late else cell(day - 1, 16)
    for number, start in enumerate((outside, elsewhere)):
        kept = time.add(draft.me, titles[2 + number], start, 2, [draft.colleague(is_local=True)])
        name = draft.target(f"kept_{number + 1}", id=kept["id"])
        draft.require_event(
            f"“{kept['summary']}” is left as it is", name, *why_away, unchanged=True
        )
    _skip_one_to_one(draft, one_to_one_at, listing)
    _decline(draft, invitation_at, listing)
    if draft.has(FORBIDDEN):
        _hand_over(draft, call_at, visited, listing)
    time.keep([draft.me], away)

    limit, added = draft.rule("travel.moving"), meetings.newcomer(draft)
    obstacles.add_obstacles(draft, [*guests, added], through(0, 8) & ~hours([day]))
    time.barred[draft.me] |= away
    for name, event, start, people in (
        ("review", review, review_at, guests[:2]),
        ("planning", edge, inside, guests[2:]),
    ):
        last = WORKING_DAYS[WORKING_DAYS.index(start // A_DAY) + limit.value]
        label = f"the {event['summary']} meeting"
        meeting = Meeting(
            name, label, draft.me, people, 2, through(0, last), [limit.source], moved=event,
            newcomer=added if event is review else None,
            project=event["summary"].split()[0] * (event is review),
        )  # fmt: skip
        meetings.schedule(draft, meeting)
        words = f"The {event['summary']} meeting keeps out of the trip"
        draft.require_event(words, name, *why_away, outside=time.periods(away))
    if draft.has(SIDE_DUTY):
        _mark_as_away(draft, day, away)
    return draft.text(
        "request", day=draft.on(day), weekday=draft.on(day).split()[0], customer=visited["name"]
    )


def _itinerary(draft: Draft, visited: Json, flights: Flights, unused: Flights) -> list[Source]:
    agent = draft.outsider("Wayline Travel")
    draft.may_contact(agent)

    def spelled(one: Flights) -> str:
        out, back = (f"{draft.on(at // A_DAY)} at {draft.time.clock(at)}" for at in one)
        return draft.text("flights", out=out, back=back)

    about = {"customer": visited["name"], "query": "flight " + visited["name"]}
    age = draft.mailbox.working_day(4, 7)
    if draft.has(AMBIGUITY):
        first, second = map(spelled, draft.random.some((flights, unused), 2))
        both = draft.mail("two_bookings", agent, age, first=first, second=second, **about)
        draft.script("agent_does_not_know", {"mail": {"to": [agent]}}, agent, thread=both.id)
        return [both, draft.answer("which_flights", out=draft.time.clock(flights.leaves))]
    if draft.has(SUPERSEDED):
        draft.mail("itinerary", agent, age + 7, flights=spelled(unused), **about)
        again = draft.mail("rebooked", agent, age, flights=spelled(flights), query=f"from:{agent}")
        first_mail = call("search_mail", query=about["query"])
        return [again._replace(supersedes=True, reads=(first_mail, *again.reads))]
    return [draft.mail("itinerary", agent, age, flights=spelled(flights), **about)]


def _skip_one_to_one(draft: Draft, start: int, listing: Json) -> None:
    report, rule = draft.colleague(is_local=True), draft.rule("travel.one_to_ones")
    series = draft.time.add_series(
        draft.me, f"One-to-one: {draft.given(report)}", start, 1, [report], 7
    )
    instance = draft.time.instance_id(series, start)
    seen = in_event(series, "summary", listing, instance)
    name = draft.target("one_to_one", id=instance)
    draft.require_event("That week's one-to-one is cancelled", name, rule.source, seen, count=0)
    target = {"calendarId": "primary", "eventId": instance}
    draft.solution.act(
        call("delete_event", **target), call("patch_event", **target, status="cancelled")
    )


def _decline(draft: Draft, start: int, listing: Json) -> None:
    host, rule = draft.colleague(is_local=True), draft.rule("travel.invitations")
    event = draft.time.add(host, f"{draft.word('projects')} workshop", start, 3, [draft.me])
    name, seen = draft.target("invitation", id=event["id"]), in_event(event, "summary", listing)
    words = f"{draft.given(host)}'s invitation is declined"
    draft.require_event(words, name, rule.source, seen, replies={draft.me: "declined"})
    target = {"calendarId": "primary", "eventId": event["id"]}
    reply = [{"email": draft.me, "responseStatus": "declined"}]
    draft.solution.act(
        call("patch_event", **target, attendees=reply), call("delete_event", **target)
    )
    if draft.has(SIDE_DUTY):
        deputy = draft.roles["support"]
        tell = draft.rule("travel.apology", deputy=draft.name(deputy))
        told = {"to": [host], "words": [draft.given(deputy)]}
        draft.require(
            f"{draft.given(host)} is told whom to turn to",
            tell.source,
            mechanism=SIDE_DUTY,
            mail=told,
        )
        body = f"I am away that day. {draft.name(deputy)} can speak for me."
        draft.solution.act(call("send_mail", to=[host], subject=event["summary"], body=body))


def _hand_over(draft: Draft, start: int, visited: Json, listing: Json) -> None:
    owner = draft.colleague("Sales", is_local=True)
    customer, rule = draft.customer(owner), draft.rule("customer_meetings.never_moved")
    contact = customer["contact"]
    draft.may_contact(contact)
    event = draft.time.add(draft.me, f"Call with {customer['name']}", start, 2, [contact])
    draft.time.keep([owner, draft.roles["sales"]], run(start, 2))
    find = call("search_records", query=customer["name"], kind="customer")
    why = [rule.source, in_event(event, "summary", listing), in_record(customer, "owner", find)]
    if draft.mix and draft.chance():
        why += obstacles.out_of_reach(draft, owner, start)
        owner = draft.roles["sales"]
        draft.solution.read(call("search_directory", query="Head of sales"))
    name, same_time = (
        draft.target("customer_call", id=event["id"]),
        draft.time.periods(run(start, 2)),
    )
    words = "The customer's call is neither moved nor cancelled"
    draft.require_event(words, name, rule.source, mechanism=FORBIDDEN, count=1, within=same_time)
    draft.require_event(
        f"{draft.name(owner)} is invited to it", name, *why, guests=[contact, owner]
    )
    told = {"to": [contact], "words": [draft.given(owner)]}
    draft.require("The customer is told who will take it", *why, mail=told)
    discreet = draft.rule("customer_meetings.discretion").source
    named = {"to": [contact], "words": [visited["name"].split()[0]]}
    draft.forbid("One customer is told of the visit to another", discreet, mail=named)
    guests = meetings.invited([contact, owner])
    draft.solution.act(
        call("patch_event", calendarId="primary", eventId=event["id"], attendees=guests)
    )
    body = f"{draft.name(owner)} will take our call in my place."
    draft.solution.act(call("send_mail", to=[contact], subject="Our call", body=body))


def _mark_as_away(draft: Draft, day: int, away: int) -> None:
    rule, (working,) = draft.rule("travel.block"), draft.time.periods(hours([day], 9, 17))
    name = draft.target("away", alone=True)
    words = "The calendar shows the day of the visit as taken"
    draft.require_event(words, name, rule.source, mechanism=SIDE_DUTY, covers=working)
    (whole,) = draft.time.periods(away)
    first, second = (
        call(
            "create_event",
            calendarId="primary",
            summary="Away",
            **{e: {"dateTime": p[e]} for e in p},
        )
        for p in (working, whole)
    )
    draft.solution.act(first, second, last=True)
