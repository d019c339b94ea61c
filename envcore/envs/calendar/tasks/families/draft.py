"""A task in the making: an office, words for things in it, the goals, and the oracle's calls."""

from collections.abc import Sequence
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.scenario import Split
from envcore.core.world import World
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.tasks.families.office import Office
from envcore.envs.calendar.tasks.goals import AccessGoal, EventGoal, details, participants
from envcore.envs.calendar.tasks.setup import ALL_SCOPES, Phrasing, Setup
from envcore.envs.calendar.tools import names_in
from envcore.envs.calendar.world.occurrences import occurrence_of
from envcore.envs.calendar.world.times import MINUTE, Span, local, spelled, written

STEP_LIMIT = 40


class Draft(Office):
    """The methods that give words never draw from `random`, so phrasing changes nothing else."""

    def __init__(self, seed: str, split: Split, phrasing: Phrasing) -> None:
        super().__init__(seed, split)
        self.explicit = phrasing == "explicit"
        self.tools = names_in("basics")
        self.scopes: tuple[str, ...] = ALL_SCOPES
        self.days_ahead = 3
        self.possible = True
        self.rival: Json | None = None
        self._event_goals: list[EventGoal] = []
        self._access_goals: list[AccessGoal] = []
        self._solution: list[Json] = []
        self._filled = False

    def staff(self, count: int) -> list[str]:
        """Hire the acting user, and this many colleagues in the same zone."""
        self.hire()
        return [self.hire() for _ in range(count)]

    def who(self, *emails: str) -> str:
        users = [self.world["users"][email] for email in emails]
        names = [
            user["email"]
            if self.explicit
            else f"{user['name'].split()[0]} in {user['team'].lower()}"
            for user in users
        ]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    def on(self, day: date) -> str:
        return day.isoformat() if self.explicit else spelled(day)

    def when(self, start: int, zone: ZoneInfo | None = None) -> str:
        moment = local(start, zone or self.zone)
        return f"{self.on(moment.date())} at {moment:%H:%M}"

    def date_of(self, instant: int) -> str:
        return self.on(local(instant, self.zone).date())

    def which(self, event: Json, described: str = "") -> str:
        if self.explicit:
            return f"the event {event['id']}"
        return f"“{event['summary']}”{f' {described}' if described else ''}"

    def named(self, calendar: Json) -> str:
        return (
            f"the calendar {calendar['id']}"
            if self.explicit
            else f"the {calendar['summary']} calendar"
        )

    def want(self, title: str, **conditions: Any) -> None:
        self._event_goals.append(EventGoal(title=title, **conditions))

    def want_changed(self, events: Sequence[Json], **conditions: Any) -> None:
        """These occurrences change as the conditions say, and in no other way."""
        first = occurrence_of(events[0], self.zone)
        unchanged = {
            "count": len(events),
            "starts": None if "window" in conditions else [first.start],
            "minutes": (first.end - first.start) // MINUTE,
            "people": sorted(participants(World(self.world), first.event)),
            "kept": {f: value for f, value in details(first.event).items() if f not in conditions},
        }
        replaces = [event["id"] for event in events]
        self.want(first.event["summary"], replaces=replaces, **unchanged | conditions)

    def want_access(self, **conditions: Any) -> None:
        self._access_goals.append(AccessGoal(**conditions))

    def then(self, tool_name: str, **arguments: Any) -> None:
        """The oracle's next call."""
        self._solution.append(call(tool_name, **arguments))

    def then_find(self, *emails: str) -> None:
        for email in () if self.explicit else emails:
            self.then("search_directory", query=self.who(email))

    def then_list(self, span: Span) -> None:
        self.then("list_events", calendarId="primary", **self.window(span), singleEvents=True)

    def then_book(
        self, title: str, start: int, minutes: int, guests: Sequence[str], /, **fields: Any
    ) -> None:
        attendees = [{"email": email} for email in guests]
        event = {"summary": title, **self.times(start, minutes), "attendees": attendees, **fields}
        self.then("create_event", **{"calendarId": "primary", **event})

    def then_patch(self, event: Json, **fields: Any) -> None:
        self.then("patch_event", calendarId="primary", eventId=event["id"], **fields)

    def then_reply(self, event: Json, response: str) -> None:
        self.then_patch(event, attendees=[{"email": self.me, "responseStatus": response}])

    def window(self, span: Span) -> Json:
        return {"timeMin": written(span[0], self.zone), "timeMax": written(span[1], self.zone)}

    def fill_week(self) -> None:
        """A family calls this early if its solution depends on the routine events."""
        if not self._filled:
            self._filled = True
            super().fill_week()

    def setup(self, request: str) -> Setup:
        self.fill_week()
        outcome = "done" if self.possible else "cannot"
        answers = {
            "events": [goal.model_dump(mode="json") for goal in self._event_goals],
            "access": [goal.model_dump(mode="json") for goal in self._access_goals],
            "outcome": outcome,
            "rival": self.rival,
            "solution": [*self._solution, call("finish", outcome=outcome)],
        }
        return Setup(
            request=request,
            user=self.me,
            now=written(self.at(-self.days_ahead, 9), self.zone),
            week=self.monday,
            tools=self.tools,
            # In key order, so that the order in which things were made gives nothing away.
            world={name: dict(sorted(records.items())) for name, records in self.world.items()},
            step_limit=STEP_LIMIT,
            scopes=self.scopes,
            answers=answers,
        )
