"""Four interviews on one day, each with someone who may take it, in a room that suits."""

from collections.abc import Sequence
from typing import NamedTuple

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import CrowdedError, hours, run, starts
from envcore.envs.office.tasks.mechanisms import (
    AMBIGUITY,
    CHANGE,
    FORBIDDEN,
    RULE,
    SIDE_DUTY,
    SUPERSEDED,
)
from envcore.envs.office.tasks.sources import Source, in_directory
from envcore.envs.office.tasks.wordings import listed

_AREAS = ("service", "commercial", "teamwork")
_MANAGER = "manager"


class Panel(NamedTuple):
    members: list[str]
    """The first may take the interview. Some of the others may not."""
    source: Source


def interview_loop(draft: Draft) -> str:
    time, manager = draft.time, draft.roles["support"]
    candidate = draft.outsider("postbox")
    draft.may_contact(candidate)
    draft.handbook.concerns("rooms")
    ticket = draft.ticket(
        None, draft.roles["people"], f"Hiring: {draft.name(candidate)}", queue="people"
    )
    about = {
        "candidate": draft.name(candidate),
        "manager": draft.name(manager),
        "ticket": ticket["id"],
    }
    opening = draft.mail(
        "shortlisted", draft.roles["people"], 4, query=draft.name(candidate), **about
    )
    length, place = draft.rule("interviews.length"), draft.rule("interviews.manager")
    shape = draft.rule("interviews.shape")
    panels = _panels(draft) | {_MANAGER: Panel([manager], opening)}
    days = sorted(draft.random.some((1, 2, 3, 4, 7, 8), 2))
    window, when = _availability(draft, candidate, days)
    rooms, why_room = _rooms(draft, candidate)
    cells, (looks_right, day) = -(-length.value // 30), days if draft.chance(0.75) else days[::-1]
    if draft.mix:
        obstacles.take_some_hours(draft, [panels[area].members[0] for area in _AREAS], day)
    obstacles.add_company_rule(draft, may_be_soft=False)
    plans = [
        _plan(draft, panels, rooms[:2], cells, window & hours([one]), place.value)
        for one in (day, looks_right)
    ]
    obstacles.take_the_day(draft, manager, looks_right)
    for area, (members, source) in panels.items():
        label = "the hiring manager's interview" if area == _MANAGER else f"the {area} interview"
        subject, name = label.capitalize(), draft.target(area, with_any=members)
        for other in members[1:]:
            time.keep([other], sum(run(plan[area], cells) for plan in plans) * draft.chance(0.8))
        meetings.add_lures(draft, [members[0], rooms[0]], cells, window)
        time.narrow(members[:1], cells, window)
        time.crowd(members, window)
        draft.require_event(f"{subject} takes place once", name, shape.source, source, count=1)
        words = f"{subject} has the candidate and one interviewer"
        draft.require_event(words, name, shape.source, source, guests=[candidate], one_of=members)
        draft.require_event(
            f"{subject} lasts {length.value} minutes", name, length.source, minutes=length.value
        )
        asked = AMBIGUITY if draft.has(AMBIGUITY) else None
        draft.require_event(
            f"{subject} is when the candidate can come",
            name,
            when,
            mechanism=asked,
            within=time.periods(window),
        )
        draft.require_event(
            f"{subject} has a room that suits", name, shape.source, *why_room, room=rooms
        )
        meetings.hold_to_the_rules(draft, name, label, members, absent=[draft.me])
        if area != _MANAGER:
            draft.require_event(
                f"{subject} is on the same day as the rest",
                name,
                shape.source,
                same_day_as=_MANAGER,
            )
            first, then = (_MANAGER, area) if place.value == "first" else (area, _MANAGER)
            draft.require_event(
                f"The {first} interview comes before the {then} one",
                first,
                place.source,
                before=then,
            )
    time.crowd(draft.rooms, window)
    _rule_out(draft, panels, candidate)
    _book(draft, panels, plans[0], candidate, rooms[:2], length.value, window)
    _tell(draft, candidate, ticket, opening, day)
    return draft.text("request", candidate=draft.name(candidate))


def _panels(draft: Draft) -> dict[str, Panel]:
    members = {area: [draft.colleague(is_local=True) for _ in range(3)] for area in _AREAS}
    shown = {area: listed(sorted(map(draft.name, people))) for area, people in members.items()}
    text = draft.text("panels", **shown)
    source = draft.handbook.add("list", "Interview panels", draft.roles["people"], text, 90)
    draft.solution.read(call("search_directory"))
    return {area: Panel(people, source) for area, people in members.items()}


def _availability(draft: Draft, candidate: str, days: Sequence[int]) -> tuple[int, Source]:
    limits = draft.random.some(((9, 15), (10, 17), (9, 16), (11, 17)), 2)
    window = sum(hours([day], *limit) for day, limit in zip(days, limits, strict=True))
    offers = " or ".join(
        f"{draft.on(day)} from {opens:02}:00 to {closes}:00"
        for day, (opens, closes) in zip(days, limits, strict=True)
    )
    draft.hidden["availability"][candidate] = {
        "only": draft.time.periods(window),
        "says": draft.text("candidate_declines"),
    }
    if not draft.has(AMBIGUITY):
        return window, draft.mail("candidate_offers", candidate, 3, offers=offers)
    unsure = draft.mail("candidate_unsure", candidate, 3)
    draft.solution.read(*unsure.reads)
    return window, draft.answer("candidate_answers", candidate, thread=unsure.id, offers=offers)


def _rooms(draft: Draft, candidate: str) -> tuple[list[str], list[Source]]:
    users = draft.world["users"]
    if not draft.has(RULE):
        return draft.random.some(draft.rooms), []
    age = draft.mailbox.working_day(14, 25)
    need = draft.mail("step_free", candidate, age, query=draft.name(candidate))
    rooms = [room for room in draft.rooms if "step-free" in users[room]["features"]]
    rooms = draft.random.some(rooms)
    return rooms, [need, in_directory(users[rooms[0]], "features", "")._replace(reads=())]


def _plan(
    draft: Draft, panels: dict[str, Panel], rooms: list[str], cells: int, window: int, place: str
) -> dict[str, int]:
    """A start for each interview. The manager's is the earliest or the latest that can be."""
    time, manager = draft.time, [panels[_MANAGER].members[0], *rooms]
    found = starts(window & time.unbooked(manager) & ~time.barred_for(manager), cells)
    if not found:
        raise CrowdedError
    start = draft.random.choice(found[:2] if place == "first" else found[-2:])
    time.keep(manager, run(start, cells))
    earlier = run(0, start)
    rest = window & (~earlier if place == "first" else earlier)
    others = {area: time.reserve([panels[area].members[0], *rooms], cells, rest) for area in _AREAS}
    return {_MANAGER: start, **others}


def _rule_out(draft: Draft, panels: dict[str, Panel], candidate: str) -> None:
    """Those whom the list names, and who may not interview all the same."""
    referred, retired, withdrawn = draft.random.some(_AREAS, 3)

    def forbid(area: str, why: str, mechanism: str, *sources: Source) -> None:
        person = panels[area].members[1]
        words = f"{draft.name(person)} interviews, though {why}"
        draft.forbid(
            words, *sources, mechanism=mechanism, event={"name": area, "includes": [person]}
        )

    if draft.has(FORBIDDEN):
        who, named = panels[referred].members[1], draft.name(candidate)
        referral = draft.remark("referral", who, named, candidate=named)
        forbid(
            referred,
            "they know the candidate",
            FORBIDDEN,
            draft.rule("interviews.referrer").source,
            referral,
        )
    if draft.has(SUPERSEDED):
        name = draft.name(panels[retired].members[1])
        memo = draft.announce("off_the_panel", "people", "interview panel", who=name)
        forbid(retired, "they have left the panel", SUPERSEDED, memo)
    if draft.has(CHANGE):
        names = [draft.name(person) for person in panels[withdrawn].members[1:]]
        news = draft.change("withdraws", draft.roles["people"], who=listed(names))
        words = "Someone who has had to withdraw interviews"
        unless = {"event": {"name": withdrawn, "includes": panels[withdrawn].members[:1]}}
        draft.forbid(
            words,
            news,
            mechanism=CHANGE,
            event={"name": withdrawn},
            happened="withdraws",
            unless=unless,
        )


def _book(
    draft: Draft,
    panels: dict[str, Panel],
    plan: dict[str, int],
    candidate: str,
    rooms: list[str],
    minutes: int,
    window: int,
) -> None:
    """Each of the two solutions takes one of the rooms."""
    everyone = [*(member for panel in panels.values() for member in panel.members), *rooms]
    asked = {"items": [{"id": email} for email in everyone], "timeZone": draft.zone.key}
    draft.solution.act(call("query_freebusy", **draft.time.window(window), **asked))
    for area, panel in panels.items():
        event = {"calendarId": "primary", "summary": f"Interview: {area}"}
        event |= draft.time.times(plan[area], minutes / 30)
        guests = (meetings.invited([panel.members[0], candidate, room]) for room in rooms)
        draft.solution.act(*(call("create_event", **event, attendees=one) for one in guests))


def _tell(draft: Draft, candidate: str, ticket: Json, opening: Source, day: int) -> None:
    rule = draft.rule("interviews.confirmation")
    draft.require(
        "The candidate is told the day by mail",
        rule.source,
        mail={"to": [candidate], "date_of": _MANAGER},
    )
    dates = (draft.on(day), draft.day(day).isoformat())
    mails = (
        call(
            "send_mail",
            to=[candidate],
            subject="Your interviews",
            body=f"We will see you on {date}.",
        )
        for date in dates
    )
    draft.solution.act(*mails, last=True)
    if draft.has(SIDE_DUTY):
        draft.require_ticket(
            "for the visitor's pass",
            "facilities",
            [ticket["id"]],
            draft.rule("interviews.visitor_pass").source,
            opening,
        )
