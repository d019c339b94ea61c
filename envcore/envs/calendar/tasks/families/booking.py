"""Families in which something new is booked."""

from collections.abc import Sequence
from datetime import date
from zoneinfo import ZoneInfo

from envcore.core.world import World
from envcore.envs.calendar.tasks.families.draft import Draft
from envcore.envs.calendar.world.availability import free
from envcore.envs.calendar.world.times import MINUTE, Span

LENGTHS = (30, 45, 60)
# In each, nine-to-five days overlap by two hours or more all year.
_ZONE_TRIOS = (
    ("America/New_York", "Europe/London", "America/Sao_Paulo"),
    ("America/Los_Angeles", "America/Chicago", "America/New_York"),
    ("Europe/London", "Asia/Kolkata", "Europe/Berlin"),
    ("Europe/Berlin", "America/New_York", "Europe/London"),
    ("Asia/Tokyo", "Asia/Kolkata", "Asia/Singapore"),
    ("Australia/Sydney", "Asia/Singapore", "Asia/Tokyo"),
)
# Summer time in 2027 is 14 March to 7 November in the US, and 28 March to 31 October in Europe.
_MISMATCHED_WEEKS = (date(2027, 3, 15), date(2027, 3, 22), date(2027, 11, 1))


def book_meeting(draft: Draft) -> str:
    guests = draft.staff(4)[: draft.random.randint(1, 2)]
    return book_at_a_given_time(draft, guests)


def book_at_a_given_time(draft: Draft, guests: Sequence[str]) -> str:
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    start = draft.some_time(minutes)
    draft.want(title, starts=[start], minutes=minutes, people=[draft.me, *guests])
    draft.then_find(*guests)
    draft.then_book(title, start, minutes, guests)
    return (
        f"Book “{title}” with {draft.who(*guests)} on {draft.when(start)}, for {minutes} minutes."
    )


def three_zones(draft: Draft) -> str:
    zones = draft.random.sample(draft.random.choice(_ZONE_TRIOS), 3)
    draft.zone = ZoneInfo(zones[0])
    people = [draft.hire(zone) for zone in zones]
    draft.hire()
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    first = draft.random.randint(1, 2)
    window = draft.days(first, first + 1)

    shared = slots(draft, people, window, minutes)
    opens, closes = draft.random.choice(shared)
    draft.keep_clear(
        draft.random.randrange(opens, closes - minutes * MINUTE + 1, 30 * MINUTE), minutes
    )
    draft.fill_week()
    book_a_free_slot(draft, title, people[1:], window, minutes)
    return (
        f"Book “{title}” with {draft.who(*people[1:])} for {minutes} minutes, on "
        f"{draft.on(draft.day(first))} or {draft.on(draft.day(first + 1))}. "
        "All three of us must be free and within our own working hours."
    )


def slots(draft: Draft, people: Sequence[str], window: Span, minutes: int) -> list[Span]:
    spans = free(World(draft.world), people, window, working_hours=True)
    return [span for span in spans if span[1] - span[0] >= minutes * MINUTE]


def book_a_free_slot(
    draft: Draft, title: str, guests: Sequence[str], window: Span, minutes: int
) -> None:
    """If there is none, the request is impossible."""
    people = [draft.me, *guests]
    draft.then_find(*guests)
    _then_query(draft, guests, window, minutes)
    if found := slots(draft, people, window, minutes):
        draft.want(title, window=window, minutes=minutes, people=people, all_free=True)
        draft.then_book(title, found[0][0], minutes, guests)
    else:
        draft.possible = False


def clock_change(draft: Draft) -> str:
    american = draft.random.choice(("America/New_York", "America/Chicago"))
    european = draft.random.choice(("Europe/London", "Europe/Berlin", "Europe/Paris"))
    mine, theirs = map(ZoneInfo, draft.random.sample((american, european), 2))
    draft.zone, draft.monday = mine, draft.random.choice(_MISMATCHED_WEEKS)
    # Asked while the usual difference still holds.
    draft.days_ahead = 10 if draft.monday.day == 22 else 3
    draft.hire()
    guest = draft.hire(theirs.key)
    draft.hire()
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    weekday, weeks = draft.random.randrange(5), draft.random.choice((1, 3))
    hour = draft.random.choice((9, 9.5, 10) if theirs.key == american else (15, 15.5, 16))
    starts = [draft.at(weekday + 7 * week, hour, theirs) for week in range(weeks)]
    draft.keep_clear(starts[0], minutes)

    draft.want(title, count=weeks, starts=starts, minutes=minutes, people=[draft.me, guest])
    draft.then_find(guest)
    repeats = {"recurrence": [f"RRULE:FREQ=WEEKLY;COUNT={weeks}"]} if weeks > 1 else {}
    times = draft.times(starts[0], minutes, theirs)
    draft.then_book(title, starts[0], minutes, [guest], **times, **repeats)
    zone = f"in {theirs.key}" if draft.explicit else "their time"
    again = f" Repeat it weekly, {weeks} times in all, always at that hour for them." * (weeks > 1)
    return (
        f"Book “{title}” with {draft.who(guest)} on {draft.when(starts[0], theirs)} {zone}, "
        f"for {minutes} minutes.{again}"
    )


def find_room(draft: Draft, *, possible: bool = True) -> str:
    guest, other = draft.staff(2)
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    start, seats = draft.some_time(minutes), draft.random.randint(6, 14)
    extras = draft.random.sample((0, 2, 5, 9), 3)
    large = [draft.add_room(seats + extra) for extra in extras]
    for missing in draft.random.sample((1, 2, 4), 2):
        draft.add_room(seats - missing)
    taken = draft.random.randint(1, 2) if possible else len(large)
    for number, room in enumerate(large):
        # A free room is booked just afterwards, and a taken one partly during.
        begins = start - 45 * MINUTE if number < taken else start + minutes * MINUTE
        draft.add_event(draft.hire(), draft.word("titles"), begins, 60, [room])

    draft.then("search_directory", minSeats=seats)
    span = (start, start + minutes * MINUTE)
    draft.then(
        "query_freebusy", items=[{"id": room} for room in sorted(large)], **draft.window(span)
    )
    draft.possible = possible
    if possible:
        people = [draft.me, guest, other]
        draft.want(title, starts=[start], minutes=minutes, people=people, seats=seats)
        draft.then_find(guest, other)
        draft.then_book(title, start, minutes, [guest, other, large[taken]])
    return (
        f"Book “{title}” with {draft.who(guest, other)} on {draft.when(start)}, for {minutes} "
        f"minutes. Visitors are coming, so it needs one room that seats at least {seats}."
    )


def slot_taken(draft: Draft) -> str:
    guest, *_ = draft.staff(3)
    draft.world["users"][guest]["repliesAtOnce"] = True
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    weekday = draft.random.randrange(5)
    window, people = draft.days(weekday, weekday), [draft.me, guest]
    draft.keep_clear(draft.at(weekday, 15), 120)
    draft.fill_week()
    first = slots(draft, people, window, minutes)[0][0]
    rival = draft.add_event(guest, "Urgent customer call", first, 60)
    second = slots(draft, people, window, minutes)[0][0]
    draft.rival = draft.world["events"].pop(rival["id"])

    draft.want(title, window=window, minutes=minutes, people=people, all_free=True, earliest=True)
    booked = {"id": draft.new_id()}
    draft.then_find(guest)
    _then_query(draft, [guest], window, minutes)
    draft.then_book(title, first, minutes, [guest], **booked)
    _then_query(draft, [guest], window, minutes)
    draft.then_patch(booked, **draft.times(second, minutes))
    return (
        f"Book “{title}” with {draft.who(guest)} for {minutes} minutes on "
        f"{draft.on(draft.day(weekday))}, at the earliest time in working hours when we are both "
        "free. Their day fills up fast, so make sure that they accept."
    )


def _then_query(draft: Draft, guests: Sequence[str], window: Span, minutes: int) -> None:
    draft.then(
        "query_free",
        attendees=[draft.me, *guests],
        **draft.window(window),
        durationMinutes=minutes,
        workingHoursOnly=True,
        timeZone=draft.zone.key,
    )
