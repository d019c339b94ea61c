"""Families in which existing events are changed."""

from collections.abc import Sequence

from envcore.core.data import Json
from envcore.envs.calendar.tasks.families.booking import book_at_a_given_time, slots
from envcore.envs.calendar.tasks.families.draft import Draft
from envcore.envs.calendar.world.occurrences import Occurrence, occurrences, stamp_of
from envcore.envs.calendar.world.times import ALL_TIME, HOUR, MINUTE, local

_WEEKS_BEFORE, _WEEKS_IN_ALL = 3, 8


def prepare_and_update(draft: Draft) -> str:
    guests = draft.staff(4)[:2]
    start = draft.some_time(90) + 30 * MINUTE
    meeting = draft.add_event(
        draft.me,
        draft.word("titles"),
        start,
        60,
        guests,
        location="Online",
        description="Bring notes.",
    )
    title, place, minutes = "Prep", draft.word("places"), draft.random.choice((15, 30))
    draft.want(
        title, starts=[start - minutes * MINUTE], minutes=minutes, people=[draft.me, *guests]
    )
    draft.want_changed([meeting], location=place)
    draft.then_list(draft.days(0, 4))
    draft.then_book(title, start - minutes * MINUTE, minutes, guests)
    draft.then_patch(meeting, location=place)
    return (
        f"Find {draft.which(meeting, 'next week')}. Book “{title}” with the same people for the "
        f"{minutes} minutes just before it. Then, in the meeting that you found, set the "
        f"location to “{place}”."
    )


def one_instance(draft: Draft) -> str:
    series, instances, weekday = _weekly_series(draft)
    target = instances[_WEEKS_BEFORE]
    which = draft.which(target.event, f"on {draft.date_of(target.start)}")
    _then_list_instances(draft, series)
    if draft.random.random() < 0.4:
        draft.want(series["summary"], replaces=[target.event["id"]], count=0)
        draft.then("delete_event", calendarId="primary", eventId=target.event["id"])
        return f"Cancel {which}. The other weeks go ahead as usual."
    start = draft.some_time(30, draft.random.choice([day for day in range(5) if day != weekday]))
    draft.want_changed([target.event], starts=[start])
    draft.then_patch(target.event, **draft.times(start, 30))
    return f"Move {which} to {draft.when(start)}, just this once."


def this_and_following(draft: Draft) -> str:
    series, instances, weekday = _weekly_series(draft)
    following = instances[_WEEKS_BEFORE:]
    moved = local(draft.some_time(30, weekday), draft.zone)
    hour = moved.hour + moved.minute / 60
    starts = [draft.at(weekday + 7 * week, hour) for week in range(len(following))]
    draft.want_changed([found.event for found in following], starts=starts)

    _then_list_instances(draft, series)
    until = stamp_of(instances[_WEEKS_BEFORE - 1].event["start"])
    draft.then_patch(series, recurrence=[f"RRULE:FREQ=WEEKLY;UNTIL={until}"])
    guests = [guest["email"] for guest in series["attendees"]]
    rest = {"recurrence": [f"RRULE:FREQ=WEEKLY;COUNT={len(following)}"], "location": "Online"}
    draft.then_book(series["summary"], starts[0], 30, guests, **rest)
    return (
        f"From {draft.date_of(starts[0])} to its last week, {draft.which(series)} starts at "
        f"{moved:%H:%M}, with everything else the same. Leave the earlier weeks as they were."
    )


def cascade(draft: Draft) -> str:
    """One urgent meeting displaces a second, which has just one lesser meeting's hour to go to."""
    urgent_guest, second_guest, third_guest, other = draft.staff(4)
    weekday = draft.random.randrange(4)
    draft.keep_clear(draft.at(weekday, 9), 8 * 60)
    hours = draft.random.sample(range(9, 17), 8)
    wanted, taken_over, decoy, *fixed = (draft.at(weekday, hour) for hour in hours)

    def meeting(start: int, priority: int, guest: str) -> Json:
        description = f"Priority {priority}"
        return draft.add_event(
            draft.me, draft.word("titles"), start, 60, [guest], description=description
        )

    second, third = meeting(wanted, 2, second_guest), meeting(taken_over, 3, third_guest)
    meeting(decoy, 3, other)
    draft.add_event(second_guest, "Training", decoy, 60)
    for start in fixed:
        meeting(start, 1, other)
    draft.some_time(60, weekday + 1)
    draft.fill_week()

    title, today, tomorrow = (
        draft.word("titles"),
        *(draft.days(d, d) for d in (weekday, weekday + 1)),
    )
    draft.want(title, starts=[wanted], minutes=60, people=[draft.me, urgent_guest], all_free=True)
    draft.want_changed([second], window=today, all_free=True)
    draft.want_changed([third], window=tomorrow, all_free=True)
    draft.then_list(today)
    people = [{"id": email} for email in (draft.me, second_guest, third_guest, other)]
    draft.then("query_freebusy", items=people, **draft.window((today[0], tomorrow[1])))
    later = slots(draft, [draft.me, third_guest], tomorrow, 60)[0][0]
    draft.then_patch(third, **draft.times(later, 60))
    draft.then_patch(second, **draft.times(taken_over, 60))
    draft.then_find(urgent_guest)
    draft.then_book(title, wanted, 60, [urgent_guest])
    return (
        f"Book “{title}” with {draft.who(urgent_guest)} on {draft.when(wanted)}, for 60 minutes. "
        "My day is full. The meeting in that hour must still happen that day, so it takes the hour "
        "of one with a lower priority (see the descriptions; 1 is highest), and that one moves to "
        "the next day. Nobody may be double-booked or outside working hours. Move nothing else."
    )


def same_name(draft: Draft) -> str:
    first, other = draft.staff(2)
    if draft.random.random() < 0.5:
        twin = draft.hire(given=draft.world["users"][first]["name"].split()[0])
        return book_at_a_given_time(draft, [draft.random.choice((first, twin))])
    title = draft.word("titles")
    target, _ = (
        draft.add_event(draft.me, title, draft.some_time(60), 60, [g]) for g in (first, other)
    )
    draft.want(title, replaces=[target["id"]], count=0)
    draft.then_find(first)
    draft.then_list(draft.days(0, 4))
    draft.then("delete_event", calendarId="primary", eventId=target["id"])
    return f"Cancel {draft.which(target, f'with {draft.who(first)} next week')}."


def invitations(draft: Draft) -> str:
    hosts = draft.staff(3)
    days = draft.random.sample(range(5), len(hosts))
    clashing = draft.random.sample(hosts, draft.random.randint(1, 2))
    draft.then_list(draft.days(0, 4))
    invited = []
    for host, day in zip(hosts, days, strict=True):
        start = draft.some_time(120, day)
        event = invitation(draft, host, start)
        # One that only touches, or is marked free, is no clash.
        if host in clashing:
            draft.add_event(draft.me, "Customer call", start + 30 * MINUTE, 60)
        elif draft.random.random() < 0.5:
            draft.add_event(draft.me, "Customer call", start + HOUR, 60)
        else:
            draft.add_event(draft.me, "Optional reading", start, 60, transparency="transparent")
        response = "declined" if host in clashing else "accepted"
        draft.want_changed([event], reply=(draft.me, response))
        draft.then_reply(event, response)
        invited.append(event["id"])
    which = (
        f"the invitations {', '.join(sorted(invited))}"
        if draft.explicit
        else "next week's open invitations"
    )
    return (
        f"Answer {which}: decline those that overlap a time when I am busy, and accept the others."
    )


def invitation(
    draft: Draft, host: str, start: int, guests: Sequence[str] = (), **fields: object
) -> Json:
    """An hour's meeting that the acting user has not answered."""
    event = draft.add_event(host, draft.word("titles"), start, 60, [draft.me, *guests], **fields)
    event["attendees"][0]["responseStatus"] = "needsAction"
    return event


def _weekly_series(draft: Draft) -> tuple[Json, list[Occurrence], int]:
    guests, weekday = draft.staff(3)[:2], draft.random.randrange(5)
    usual = local(draft.some_time(30, weekday), draft.zone)
    first = draft.at(weekday - 7 * _WEEKS_BEFORE, usual.hour + usual.minute / 60)
    recurrence = [f"RRULE:FREQ=WEEKLY;COUNT={_WEEKS_IN_ALL}"]
    series = draft.add_event(
        draft.me, draft.word("titles"), first, 30, guests, recurrence=recurrence, location="Online"
    )
    return series, list(occurrences(series, draft.zone, ALL_TIME)), weekday


def _then_list_instances(draft: Draft, series: Json) -> None:
    if not draft.explicit:
        draft.then("list_events", calendarId="primary", q=series["summary"])
    draft.then("get_event_instances", calendarId="primary", eventId=series["id"])
