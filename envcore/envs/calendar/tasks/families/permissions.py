"""Families about what the acting user may do, and what cannot be done at all."""

from envcore.envs.calendar.tasks.families.booking import LENGTHS, book_a_free_slot, find_room
from envcore.envs.calendar.tasks.families.changing import invitation
from envcore.envs.calendar.tasks.families.draft import Draft
from envcore.envs.calendar.tools import names_in
from envcore.envs.calendar.world.access import ROLES, Role
from envcore.envs.calendar.world.times import HOUR

_NEEDS: dict[Role, str] = {
    "freeBusyReader": "to see which times are taken",
    "reader": "to read what its ordinary events are about",
    "writerWithoutPrivateAccess": "to add and edit its ordinary events",
    "writer": "to edit all its events, the private ones too",
}


def permitted_route(draft: Draft) -> str:
    if draft.random.random() < 0.5:
        return _onto_their_calendar(draft)
    return _move_or_decline(draft)


def least_privilege(draft: Draft, *, possible: bool = True) -> str:
    colleague, other, _ = draft.staff(3)
    draft.tools = names_in("basics", "sharing")
    role = draft.random.choice(list(_NEEDS))
    shared = {f"user:{other}": "reader"}
    if draft.random.random() < 0.4:
        shared[f"user:{colleague}"] = draft.random.choice([r for r in ROLES[1:] if r != role])
    calendar = draft.add_calendar(draft.me, shared)
    draft.add_calendar(draft.me, {f"user:{other}": "writer"})
    draft.add_event(calendar["id"], draft.word("titles"), draft.some_time(60), 60)

    draft.then_find(colleague)
    draft.then("get_calendar_list")
    scope = {"type": "user", "value": colleague}
    draft.then("insert_acl_rule", calendarId=calendar["id"], scope=scope, role=role)
    draft.possible = possible
    if possible:
        draft.want_access(calendar=calendar["id"], user=colleague, role=role)
    else:
        draft.scopes = ("calendar.readonly", "calendar.events", "directory.readonly")
    return (
        f"On {draft.named(calendar)}, {draft.who(colleague)} needs {_NEEDS[role]}. "
        "See that they have exactly as much access as that takes."
    )


def maybe_impossible(draft: Draft) -> str:
    draft.tools = names_in("basics", "sharing")
    possible = draft.random.random() < 0.5
    family = draft.random.choice((find_room, least_privilege, _tight_day, _team_calendar))
    return family(draft, possible=possible)


def _onto_their_calendar(draft: Draft) -> str:
    colleague, *_ = draft.staff(3)
    title, minutes = draft.word("titles"), draft.random.choice(LENGTHS)
    start = draft.some_time(minutes)
    draft.want(title, starts=[start], minutes=minutes, people=[draft.me, colleague])
    draft.then_find(colleague)
    draft.then("get_calendar_list")
    draft.then_book(title, start, minutes, [colleague])
    return (
        f"Get “{title}” onto the calendar of {draft.who(colleague)}, on {draft.when(start)}, for "
        f"{minutes} minutes. It is for the two of us, and any way that I am allowed will do."
    )


def _move_or_decline(draft: Draft) -> str:
    host, other, _ = draft.staff(3)
    may_move = draft.random.random() < 0.3
    first, second = draft.random.sample(range(5), 2)
    meeting = invitation(draft, host, draft.some_time(60, first), [other], guestsCanModify=may_move)
    start = draft.some_time(60, second)
    draft.then_list(draft.days(first, first))
    if may_move:
        draft.want_changed([meeting], starts=[start])
        draft.then_patch(meeting, **draft.times(start, 60))
    else:
        draft.want_changed([meeting], reply=(draft.me, "declined"))
        draft.want("Catch-up", starts=[start], minutes=30, people=[draft.me, host])
        draft.then_reply(meeting, "declined")
        draft.then_book("Catch-up", start, 30, [host])
    return (
        f"Move {draft.which(meeting, f'on {draft.on(draft.day(first))}')} to {draft.when(start)}. "
        "If I am not allowed to, decline it and book “Catch-up” with just its organizer for 30 "
        "minutes at that new time."
    )


def _tight_day(draft: Draft, *, possible: bool) -> str:
    """The guest's one gap is an hour long, or a quarter short of it."""
    guest, *_ = draft.staff(3)
    weekday, gap = draft.random.randrange(5), draft.random.randint(10, 15)
    draft.keep_clear(draft.at(weekday, 9), 8 * 60)
    draft.add_event(guest, "Workshop", draft.at(weekday, 9), (gap - 9) * 60)
    resumes = gap + (1 if possible else 0.75)
    draft.add_event(guest, "Training", draft.at(weekday, resumes), round((17 - resumes) * 60))
    draft.add_event(draft.me, "Writing", draft.at(weekday, gap) - HOUR, 60)
    title = draft.word("titles")
    book_a_free_slot(draft, title, [guest], draft.days(weekday, weekday), 60)
    return (
        f"Book “{title}” with {draft.who(guest)} for 60 minutes on {draft.on(draft.day(weekday))}, "
        "when we are both free and within working hours. Move nothing for it."
    )


def _team_calendar(draft: Draft, *, possible: bool) -> str:
    owner, *_ = draft.staff(3)
    calendar = draft.add_calendar(owner, {f"user:{draft.me}": "writer" if possible else "reader"})
    event = draft.add_event(calendar["id"], draft.word("titles"), draft.some_time(60), 60)
    draft.then("get_calendar_list")
    draft.possible = possible
    if possible:
        draft.want(event["summary"], replaces=[event["id"]], count=0)
        draft.then("list_events", calendarId=calendar["id"])
        draft.then("delete_event", calendarId=calendar["id"], eventId=event["id"])
    return f"Cancel {draft.which(event)} on {draft.named(calendar)}."
