"""Finding a time: what stands in the way, which times are valid, and the checks on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import A_DAY, run
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, CHANGE, RULE
from envcore.envs.office.tasks.obstacles import not_before
from envcore.envs.office.tasks.sources import Source, in_directory

_SOFT_FIELDS = {
    "tentative": ("Hold: possible supplier visit", {"status": "tentative"}),
    "focus": ("Focus time", {"eventType": "focusTime"}),
}


@dataclass(frozen=True)
class Meeting:
    name: str
    """Among the task's events."""
    label: str
    """In checks, such as “the budget review”."""
    organizer: str
    guests: Sequence[str]
    length: int
    window: int
    why_then: Sequence[Source] = ()
    why_them: Sequence[Source] = ()
    moved: Json | None = None
    newcomer: str | None = field(default=None, kw_only=True)
    """Someone whom the requester adds half-way."""
    allowed: int = field(default=0, kw_only=True)
    """Where the checks allow more than `window`."""
    project: str = field(default="", kw_only=True)
    """What it is about, if someone may have said that it is too early for that."""

    @property
    def people(self) -> list[str]:
        return [self.organizer, *self.guests, *filter(None, [self.newcomer])]


def newcomer(draft: Draft) -> str | None:
    return draft.colleague(is_local=True) if draft.has(CHANGE) else None


def valid_time(draft: Draft, people: Sequence[str], length: int, window: int) -> int:
    """Where the handbook lets something be booked over, every valid time lies under one."""
    start = draft.time.reserve(people, length, window)
    if draft.soft:
        _add_soft(draft, people, draft.soft.value["kind"], start, length)
    return start


def add_lures(draft: Draft, people: Sequence[str], length: int, window: int) -> list[int]:
    """Times that look right in the calendars, and break a rule."""
    bars = (one for one in draft.bars if one.person in (None, *people))
    lures = [
        _lure(draft, people, length, window, cells)
        for cells in dict.fromkeys(one.cells for one in bars)
    ]
    if draft.soft and (start := draft.time.reserve_any(people, length, window)) is not None:
        other = next(kind for kind in _SOFT_FIELDS if kind != draft.soft.value["kind"])
        _add_soft(draft, people, other, start, length)
        lures.append(start)
    return [start for start in lures if start is not None]


def _lure(draft: Draft, people: Sequence[str], length: int, window: int, cells: int) -> int | None:
    """It breaks only the one rule, so that a player who missed just that one is drawn to it."""
    others = (
        one.cells for one in draft.bars if one.person in (None, *people) and one.cells != cells
    )
    return draft.time.reserve_any(people, length, window & cells & ~reduce(or_, others, 0))


def _add_soft(draft: Draft, people: Sequence[str], kind: str, start: int, length: int) -> None:
    title, fields = _SOFT_FIELDS[kind]
    draft.time.add(_first_guest(draft, people), title, start, length, **fields)


def _first_guest(draft: Draft, people: Sequence[str]) -> str:
    return next(email for email in people if email != draft.me)


def hold_to_the_rules(
    draft: Draft, name: str, label: str, people: Sequence[str], absent: Sequence[str] = ()
) -> None:
    """The checks that every meeting must pass. `people` are all who might take part."""
    soft, subject = draft.soft, label[0].upper() + label[1:]
    others: Json = {"absent": list(absent)} if absent else {}
    over: Json = {"over": [soft.value["kind"]]} if soft else {}
    free = (
        f"{subject} is in everyone's working hours, and clashes with nothing"
        + " that counts" * bool(soft)
    )
    draft.require_event(free, name, *[soft.source] if soft else (), free=True, **over, **others)
    draft.require_event(f"Nobody has declined {label}", name, attended=True, **others)
    for one in draft.bars:
        if one.person in (None, *people):
            only: Json = {"if_with": one.person} if one.person else {}
            mechanism = RULE if draft.has(RULE) and not one.source.supersedes else None
            periods = draft.time.periods(one.cells)
            words = f"{subject} keeps out of {one.what}"
            draft.require_event(
                words,
                name,
                *filter(None, (one.source, one.and_source)),
                mechanism=mechanism,
                outside=periods,
                **only,
            )


def look_for_time(
    draft: Draft, people: Sequence[str], length: int, window: int, *, last: bool = False
) -> None:
    span, zone = draft.time.window(window), draft.zone.key
    holder = _first_guest(draft, people) if draft.soft else None
    asked = {
        "attendees": [email for email in people if email != holder],
        "durationMinutes": length * 30,
    }
    draft.solution.act(
        call("query_free", **span, timeZone=zone, **asked, workingHoursOnly=True), last=last
    )
    if holder:
        draft.solution.act(call("list_events", calendarId=holder, **span, maxResults=50), last=last)


def invited(people: Sequence[str]) -> list[Json]:
    return [{"email": email} for email in people]


def add_newcomer(draft: Draft, person: str, label: str) -> list[Source]:
    source = draft.change("newcomer", who=draft.name(person), meeting=label)
    found = in_directory(draft.world["users"][person], "email")
    draft.solution.read_then(*found.reads, last=True)
    return [source, found]


def schedule(draft: Draft, meeting: Meeting, *, last: bool = False) -> tuple[int, int]:
    """Book or move it. Returns its final start in each of the two solutions."""
    time, people, length, window = draft.time, meeting.people, meeting.length, meeting.window
    too_early = None
    if meeting.project and draft.mix and draft.chance(0.7 if draft.has(RULE) else 0.4):
        too_early = not_before(draft, meeting.project, draft.random.choice((1, 2)))
        _lure(draft, people, length, window, too_early[0])
        window &= ~too_early[0]
    # One stretch with half an hour to spare, so that there are two valid starts in it.
    first = valid_time(draft, people, length + 1, window)
    second = first + 1
    add_lures(draft, people, length, window)
    _add_unseen_clash(draft, meeting, first)
    before = [email for email in people if email != meeting.newcomer]
    early = valid_time(draft, before, length, window) if meeting.newcomer else None
    time.narrow(before, length, window)

    calendar = "primary" if meeting.organizer == draft.me else meeting.organizer
    event_id = meeting.moved["id"] if meeting.moved else draft.solution.next_event_id()
    look_for_time(draft, before, length, window, last=last)

    def write(start: int) -> Json:
        if meeting.moved:
            return call(
                "patch_event", calendarId=calendar, eventId=event_id, **time.times(start, length)
            )
        fields = {
            "summary": meeting.label.removeprefix("the ").capitalize(),
            "attendees": invited(meeting.guests),
        }
        return call("create_event", calendarId=calendar, **fields, **time.times(start, length))

    why_them = list(meeting.why_them)
    if meeting.newcomer and early is not None:
        time.add_routine(meeting.newcomer, early, length)
        time.crowd([meeting.newcomer], window)
        why_them += add_newcomer(draft, meeting.newcomer, meeting.label)
        draft.solution.act(write(early))
        look_for_time(draft, people, length, window, last=True)
        target = {"calendarId": calendar, "eventId": event_id, "attendees": invited(people[1:])}
        again = (call("patch_event", **target, **time.times(at, length)) for at in (first, second))
        draft.solution.act(*again, last=True)
    else:
        draft.solution.act(write(first), write(second), last=last)
    _require(draft, meeting, why_them)
    if too_early:
        words = f"It is not too early to meet about {meeting.project}"
        draft.require_event(words, meeting.name, too_early[1], outside=time.periods(too_early[0]))
    return first, second


def _add_unseen_clash(draft: Draft, meeting: Meeting, valid: int) -> None:
    """A guest declines one time that looks free, and proposes another."""
    guest, time = draft.random.choice(meeting.guests), draft.time
    if guest in draft.hidden["availability"] or draft.chance():
        return
    window = meeting.window & ~time.barred_for(meeting.people)
    if (start := time.reserve_any(meeting.people, meeting.length, window)) is not None:
        when = f"{draft.on(valid // A_DAY)} at {time.clock(valid)}"
        never = time.periods(run(start, meeting.length))
        draft.hidden["availability"][guest] = {
            "never": never,
            "says": draft.text("counter", when=when),
        }


def _require(draft: Draft, meeting: Meeting, why_them: Sequence[Source]) -> None:
    name, subject = meeting.name, meeting.label[0].upper() + meeting.label[1:]
    if meeting.moved:
        draft.target(name, id=meeting.moved["id"])
    else:
        namesakes = [
            e for e in draft.world["users"] if draft.given(e) in map(draft.given, meeting.guests)
        ]
        draft.target(name, with_any=namesakes)
    minutes, periods = meeting.length * 30, draft.time.periods(meeting.allowed or meeting.window)
    draft.require_event(
        f"{subject} takes place once, for {minutes} minutes", name, count=1, minutes=minutes
    )
    words = (
        f"{subject} {'is within the fortnight' if meeting.allowed else 'lies in the days allowed'}"
    )
    draft.require_event(words, name, *meeting.why_then, within=periods)
    asked = any(source.table == "chat" for source in meeting.why_them)
    mechanism = CHANGE if meeting.newcomer else AMBIGUITY if asked else None
    guests = meeting.people[1:]
    draft.require_event(
        f"{subject} has the right guests", name, *why_them, mechanism=mechanism, guests=guests
    )
    hold_to_the_rules(draft, name, meeting.label, meeting.people)
