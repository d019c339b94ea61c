"""An offsite has lost its room. The rooms that are free at its time only look as if they do."""

from collections.abc import Sequence

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Bar, Draft
from envcore.envs.office.tasks.fortnight import A_DAY, cell, hours, run, through
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, CHANGE, FORBIDDEN, RULE, SIDE_DUTY
from envcore.envs.office.tasks.meetings import Meeting
from envcore.envs.office.tasks.sources import Source, in_directory, in_event

_LENGTH, _LAST_DAY = 4, 10
_NAME, _LABEL = "offsite", "the offsite"


def move_offsite(draft: Draft) -> str:
    time, start = draft.time, cell(draft.random.choice((1, 2)), draft.random.choice((10, 13)))
    guests, added = [draft.colleague(is_local=True) for _ in range(4)], meetings.newcomer(draft)
    coach = draft.outsider(draft.word("suppliers"))
    draft.may_contact(coach)
    draft.handbook.concerns("customer_meetings")
    lost, *rooms = draft.random.some(draft.rooms)
    title = f"{draft.word('projects')} offsite"
    event = time.add(draft.me, title, start, _LENGTH, [*guests, coach, lost])
    event["attendees"][-1] |= {"responseStatus": "declined", "comment": "Taken for an audit."}
    time.add(lost, "Audit", cell(0, 0), (_LAST_DAY + 2) * A_DAY)
    listing = call("list_events", calendarId="primary", q="offsite", **time.window(through(0, 11)))
    draft.solution.read(
        listing,
        *draft.mail(
            "room_lost", draft.roles["facilities"], 3, room=draft.name(lost), title=title
        ).reads,
    )
    debrief = _add_debrief(draft, title, start)

    helpers, counted = _helpers(draft, coach, title)
    spare = draft.rule("rooms.spare_seats")
    seats = 1 + len(guests) + bool(added) + 1 + helpers + spare.value
    draft.world["users"][lost] |= {"seats": seats + 4, "features": ["step-free", "video"]}
    good = _furnish(draft, rooms, seats, start, [spare.source, *counted], guests[0])
    busy = draft.random.choice((3, 4, 7, 8))
    away = draft.mail("coach_away", coach, draft.mailbox.working_day(10, 20), day=draft.on(busy))
    obstacles.bar(
        draft, Bar(hours([busy]), coach, f"the day on which {draft.given(coach)} cannot come", away)
    )
    obstacles.add_obstacles(draft, [*guests, added], through(0, _LAST_DAY), may_be_soft=False)

    window, before = through(0, _LAST_DAY), [draft.me, *guests, coach]
    everyone = [*before, *filter(None, [added])]
    later = through(start // A_DAY + 2, _LAST_DAY - 1)
    first = time.reserve([*everyone, good], _LENGTH + 1, later)
    valid = [first, first + 1]
    meetings.add_lures(draft, [*everyone, good], _LENGTH, window)
    time.narrow([draft.me, *guests, good], _LENGTH, window)
    meetings.look_for_time(draft, [draft.me, *guests, good], _LENGTH, window)
    why_them = [in_event(event, "summary", listing)]
    if added:
        early = time.reserve([*before, good], _LENGTH, window)
        time.add_routine(added, early, _LENGTH)
        why_them += meetings.add_newcomer(draft, added, _LABEL)
        draft.solution.act(_moving(draft, event, early, [*before[1:], good]))
        meetings.look_for_time(draft, [draft.me, *guests, added, good], _LENGTH, window, last=True)
    draft.solution.act(
        *(_moving(draft, event, at, [*everyone[1:], good]) for at in valid), last=True
    )

    draft.target(_NAME, id=event["id"])
    draft.require_event("The offsite takes place once, for two hours", _NAME, count=1, minutes=120)
    draft.require_event("The offsite lies in the days allowed", _NAME, within=time.periods(window))
    draft.require_event(
        "The offsite has the right guests",
        _NAME,
        *why_them,
        mechanism=CHANGE if added else None,
        guests=everyone[1:],
    )
    meetings.hold_to_the_rules(draft, _NAME, _LABEL, everyone)
    _move_debrief(draft, debrief, listing, max(valid))
    if draft.has(SIDE_DUTY):
        _tell_the_caterer(draft, title, start, valid)
    return draft.text("request", title=title, last=draft.on(_LAST_DAY))


def _moving(draft: Draft, event: Json, start: int, guests: Sequence[str]) -> Json:
    fields = {"attendees": meetings.invited(guests), **draft.time.times(start, _LENGTH)}
    return call("patch_event", calendarId="primary", eventId=event["id"], **fields)


def _helpers(draft: Draft, coach: str, title: str) -> tuple[int, list[Source]]:
    """Those whom the coach brings along are on no invitation."""
    count, age = draft.random.between(2, 5), draft.mailbox.working_day(4, 7)
    if not draft.has(AMBIGUITY):
        return count, [draft.mail("helpers", coach, age, title=title, count=count)]
    unsure = draft.mail("helpers_unsure", coach, age, title=title)
    return count, [unsure, draft.answer("helpers_answer", coach, thread=unsure.id, count=count)]


def _furnish(
    draft: Draft, rooms: Sequence[str], seats: int, start: int, why: list[Source], guest: str
) -> str:
    """Returns the one room that will do. Each of the others fails in one way."""
    users, time = draft.world["users"], draft.time
    good, small, closed, plain, reserved = rooms[:5]
    large = [good, closed, *[plain] * bool(draft.mix), *[reserved] * draft.has(FORBIDDEN)]
    lacking = draft.random.choice(("video", "step-free"))
    for room in rooms:
        short = 1 if room == small else draft.random.between(2, seats - 3)
        users[room]["seats"] = (
            seats + draft.random.between(0, 3) if room in large else seats - short
        )
        users[room]["features"] = [
            f for f in ("step-free", "video") if room != plain or f != lacking
        ]
    time.keep([small, *large[1:]], run(start, _LENGTH))
    time.add(good, "Booked", start - 1, _LENGTH)
    time.crowd([small, *large[1:]], through(1, 4))
    sized = in_directory(users[good], "seats", "room")
    draft.require_event(
        "The offsite has one room, with enough seats", _NAME, *why, sized, room=sorted(large)
    )

    def forbid(room: str, words: str, mechanism: str | None, *sources: Source) -> None:
        name = f"It is in the {draft.name(room)}, which {words}"
        draft.forbid(name, *sources, mechanism=mechanism, event={"name": _NAME, "includes": [room]})

    days = {"first": draft.on(1), "last": draft.on(11)}
    works = draft.announce(
        "closure", "facilities", draft.name(closed), 0, room=draft.name(closed), **days
    )
    forbid(closed, "is closed", None, draft.rule("rooms.closures").source, works)
    if plain in large:
        if lacking == "video":
            need = draft.remark("by_video", draft.roles["director"], "offsite room")
        else:
            need = draft.remark("on_crutches", guest, f"from:{guest} room")
        forbid(plain, f"is not marked “{lacking}”", RULE if draft.has(RULE) else None, need)
    if draft.has(FORBIDDEN):
        kept = draft.rule("rooms.reserved", room=draft.name(reserved)).source
        forbid(reserved, "is kept for others", FORBIDDEN, kept)
    return good


def _add_debrief(draft: Draft, title: str, start: int) -> Json:
    at, guest = cell(start // A_DAY + 1, 9.5), draft.colleague(is_local=True)
    about = draft.text("debrief", title=title)
    return draft.time.add(draft.me, f"Debrief of the {title}", at, 1, [guest], description=about)


def _move_debrief(draft: Draft, event: Json, listing: Json, latest: int) -> None:
    guest, why = event["attendees"][0]["email"], [in_event(event, "description", listing)]
    window = through(0, 11) & ~run(0, latest + _LENGTH)
    meeting = Meeting(
        "debrief",
        "the debrief",
        draft.me,
        [guest],
        1,
        window,
        why,
        moved=event,
        allowed=through(0, 11),
    )
    meetings.schedule(draft, meeting, last=True)
    draft.require_event("The debrief follows the offsite", _NAME, *why, before="debrief")


def _tell_the_caterer(draft: Draft, title: str, start: int, valid: Sequence[int]) -> None:
    caterer, booking = (
        draft.outsider("Fennel Kitchen"),
        f"FK-{draft.random.between(10_000, 99_999)}",
    )
    draft.may_contact(caterer)
    age, day = draft.mailbox.working_day(14, 30), draft.on(start // A_DAY)
    order = draft.mail("catering", caterer, age, query=title, title=title, booking=booking, day=day)
    told = {"to": [caterer], "words": [booking], "date_of": _NAME}
    draft.require(
        "The caterer is told the new day, with the booking's number",
        draft.rule("rooms.suppliers").source,
        order,
        mechanism=SIDE_DUTY,
        mail=told,
    )
    bodies = (f"Booking {booking} moves to {draft.on(at // A_DAY)}." for at in valid)
    draft.solution.act(
        *(call("reply", messageId=order.id, body=body) for body in bodies), last=True
    )
