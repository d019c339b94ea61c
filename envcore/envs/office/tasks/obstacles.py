"""What keeps people from meeting at times that show as free.

Each is stated plainly, and tied to the meeting by a name or a date that a search will find.
"""

from collections.abc import Callable, Sequence
from itertools import cycle

from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.draft import Bar, Draft
from envcore.envs.office.tasks.fortnight import A_DAY, WORKING_DAYS, cell, hours, run
from envcore.envs.office.tasks.mechanisms import RULE, SUPERSEDED
from envcore.envs.office.tasks.sources import Source, in_event
from envcore.envs.office.tasks.wordings import texts

HABITS = (
    ("before 11:00", hours(WORKING_DAYS, 4, 11)),
    ("before noon", hours(WORKING_DAYS, 4, 12)),
    ("that run past 14:00", hours(WORKING_DAYS, 14, 22)),
    ("that run past 15:00", hours(WORKING_DAYS, 15, 22)),
    ("between 12:00 and 14:30", hours(WORKING_DAYS, 12, 14.5)),
    ("on Tuesdays", hours((1, 8), 4, 22)),
    ("on Fridays", hours((4, 11), 4, 22)),
)
PARTS_OF_A_DAY = (
    ("until 13:00, head-office time", 0, 13),
    ("from 13:00 on, head-office time", 13, 24),
)
# Other teams stand in for people, whatever the time, so they are given no team days.
_TEAMS_WITH_DAYS = ("Design", "Logistics")

Obstacle = Callable[[Draft, str, int], None]
"""Given a person, and a day on which the meeting might be."""


def add_obstacles(
    draft: Draft, people: Sequence[str | None], window: int, *, may_be_soft: bool = True
) -> None:
    """Call it before any time is reserved."""
    named = [person for person in people if person]
    days = [day for day in WORKING_DAYS[1:] if window & hours([day])]
    kinds = draft.random.some((*_OF_HOURS, *_OF_DAYS), 1 + bool(draft.mix) + draft.has(RULE))
    # One lies where a player looks first, and the rest anywhere, so that no end is safe.
    if draft.mix:
        _in_their_calendar(draft, draft.random.choice(named), days.pop(draft.random.between(0, 2)))
    for kind, day in zip(kinds, cycle(draft.random.some(days)), strict=False):
        _add(draft, kind, named, day)
    add_company_rule(draft, may_be_soft=may_be_soft)


def take_some_hours(draft: Draft, people: Sequence[str], day: int) -> None:
    _add(draft, draft.random.choice(_OF_HOURS), people, day)


def take_the_day(draft: Draft, person: str, day: int) -> None:
    kind = _all_day_entry if draft.mix and draft.chance(0.6) else draft.random.choice(_OF_DAYS)
    kind(draft, person, day)


def _add(draft: Draft, kind: Obstacle, people: Sequence[str], day: int) -> None:
    in_teams = [one for one in people if draft.world["users"][one]["team"] in _TEAMS_WITH_DAYS]
    if kind is _team_day and in_teams:
        kind(draft, draft.random.choice(in_teams), day)
    else:
        (_taken_along if kind is _team_day else kind)(draft, draft.random.choice(people), day)


def add_company_rule(draft: Draft, *, may_be_soft: bool) -> None:
    if draft.has(RULE) or (draft.has(SUPERSEDED) and not draft.handbook.has_superseded):
        if may_be_soft and draft.chance(0.35):
            draft.soft = draft.rule("meetings.soft")
            return
        rule = draft.rule("meetings.quiet_hours")
        day, opens, closes = rule.value["when"]
        bar(draft, Bar(hours((day, day + 7), opens, closes), None, "the quiet hours", rule.source))


def out_of_reach(draft: Draft, person: str, start: int) -> list[Source]:
    """Someone who would stand in at that time, and cannot."""
    day = start // A_DAY
    if draft.chance():
        return [_entry(draft, person, day)]
    name, query = draft.name(person), f"{draft.name(person)} {_date(draft, day)}"
    return [
        draft.remark(
            "taken_along",
            draft.colleague(),
            query,
            who=name,
            day=draft.on(day),
            hours="from morning to night",
        )
    ]


def bar(draft: Draft, barred: Bar) -> None:
    draft.bars.append(barred)
    draft.time.barred[barred.person] |= barred.cells


def not_before(draft: Draft, project: str, day: int) -> tuple[int, Source]:
    """The cells in which it is too early to meet about the project, and who says so."""
    hour, role = draft.random.choice((11, 13, 15)), draft.random.choice(("director", "finance"))
    about = {"project": project, "day": draft.on(day), "time": f"{hour}:00"}
    return run(0, cell(day, hour)), draft.remark(
        "not_before", draft.roles[role], project, 0, **about
    )


def _date(draft: Draft, day: int) -> str:
    return draft.on(day).partition(" ")[2]


def _standing_request(draft: Draft, person: str, day: int) -> None:
    (words, cells), (old_words, _) = draft.random.some(HABITS, 2)
    key, query = "standing_request", f"from:{person} meetings"
    if draft.has(SUPERSEDED) and draft.chance():
        draft.remark(key, person, query, draft.mailbox.working_day(40, 65), when=old_words)
        key = "amended_request"
    source = draft.remark(key, person, query, when=words)
    cells = draft.time.in_zone(cells, draft.world["users"][person]["timezone"])
    bar(draft, Bar(cells, person, f"the times that {draft.given(person)} asked to keep", source))


def _taken_along(draft: Draft, person: str, day: int) -> None:
    words, opens, closes = draft.random.choice(PARTS_OF_A_DAY)
    writer, name = draft.colleague(), draft.name(person)
    query = f"{name} {_date(draft, day)}"
    source = draft.remark("taken_along", writer, query, who=name, day=draft.on(day), hours=words)
    bar(draft, Bar(hours([day], opens, closes), person, f"{draft.given(person)}'s outing", source))


def _team_day(draft: Draft, person: str, day: int) -> None:
    words, opens, closes = draft.random.choice(PARTS_OF_A_DAY)
    team, role = draft.world["users"][person]["team"], draft.random.choice(("director", "people"))
    query = f"{team} {_date(draft, day)}"
    source = draft.announce("team_day", role, query, team=team, day=draft.on(day), hours=words)
    for email, user in draft.world["users"].items():
        if user["team"] == team:
            bar(
                draft,
                Bar(hours([day], opens, closes), email, f"{draft.given(email)}'s team day", source),
            )


def _entry(draft: Draft, person: str, day: int) -> Source:
    entry = draft.time.add_all_day(person, draft.random.choice(texts("names")["absences"]), day)
    draft.solution.read(call("search_directory", query=draft.name(person)))
    return in_event(
        entry, "summary", call("list_events", calendarId=person, **draft.time.window(hours([day])))
    )


def _all_day_entry(draft: Draft, person: str, day: int) -> None:
    source = _entry(draft, person, day)
    bar(draft, Bar(hours([day]), person, f"{draft.given(person)}'s day away", source))


def _stands_in(draft: Draft, person: str, day: int) -> None:
    other = draft.colleague(is_local=True)
    said = draft.remark("stands_in", person, f"from:{person} meetings", other=draft.name(other))
    leave = draft.time.add(other, "Annual leave", cell(day, 9), 16, eventType="outOfOffice")
    listing = call("list_events", calendarId=other, q="leave")
    draft.solution.read(*said.reads, call("search_directory", query=draft.name(other)))
    what = f"the day on which {draft.given(person)} stands in for {draft.given(other)}"
    bar(draft, Bar(hours([day]), person, what, said, in_event(leave, "summary", listing)))


def _duty(draft: Draft, person: str, day: int) -> None:
    """One remark has the name, and another the date."""
    (words, opens, closes), role = draft.random.choice(PARTS_OF_A_DAY), draft.word("duties")
    name, age = draft.name(person), draft.mailbox.working_day(30, 60)
    joined = draft.announce("appointed", "people", f"{name} {role}", age, who=name, role=role)
    called = draft.announce(
        "called_together", "facilities", role, role=role, day=draft.on(day), hours=words
    )
    what = f"{draft.given(person)}'s duty among the {role}"
    bar(draft, Bar(hours([day], opens, closes), person, what, joined, called))


def _moved_outing(draft: Draft, person: str, day: int) -> None:
    """The remark with the name gives a day that no longer holds."""
    (words, opens, closes), place = draft.random.choice(PARTS_OF_A_DAY), draft.word("sites")
    writer, name, planned = (
        draft.colleague(),
        draft.name(person),
        draft.random.choice((-4, -3, 14, 15)),
    )
    about = {"who": name, "place": place, "day": draft.on(planned), "hours": words}
    first = draft.remark(
        "outing", writer, f"{name} survey", draft.mailbox.working_day(20, 40), **about
    )
    moved = draft.remark(
        "outing_moved",
        writer,
        place,
        draft.mailbox.working_day(6, 14),
        place=place,
        day=draft.on(day),
    )
    bar(draft, Bar(hours([day], opens, closes), person, f"the {place} survey", first, moved))


def _fortnightly(draft: Draft, person: str, day: int) -> None:
    first = day - 14 * draft.random.choice((2, 3))
    about = {"weekday": draft.on(day).partition(" ")[0], "first": draft.on(first)}
    age = draft.mailbox.working_day(-first + 2, -first + 9)
    source = draft.remark("fortnightly", person, f"from:{person} {about['weekday']}", age, **about)
    bar(draft, Bar(hours([day]), person, f"{draft.given(person)}'s alternate day off", source))


def _journey(draft: Draft, person: str, day: int) -> None:
    """The entry is half an hour long, and its title says what the rest of the day is."""
    entry = draft.time.add(person, draft.text("journey"), cell(day, 8), 1)
    draft.solution.read(call("search_directory", query=draft.name(person)))
    listing = call("list_events", calendarId=person, **draft.time.window(hours([day])))
    bar(
        draft,
        Bar(
            hours([day]),
            person,
            f"{draft.given(person)}'s journey",
            in_event(entry, "summary", listing),
        ),
    )


def _in_their_calendar(draft: Draft, person: str, day: int) -> None:
    draft.random.choice((_all_day_entry, _all_day_entry, _journey))(draft, person, day)


_OF_HOURS: tuple[Obstacle, ...] = (_standing_request, _taken_along, _team_day, _duty, _moved_outing)
_OF_DAYS: tuple[Obstacle, ...] = (_stands_in, _fortnightly)
