"""A pattern-matching baseline. It books what a request names, and gives up on everything else."""

import re
from collections.abc import Generator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.envs.calendar.actions import call

Plan = Generator[Json, Json, None]
"""Yields actions, and is sent each one's result."""

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_DAY = re.compile(rf"(\d{{4}}-\d\d-\d\d)|(\d\d?) ({'|'.join(_MONTHS)})")


class Booker:
    def __init__(self) -> None:
        self._plan: Plan | None = None
        self._asked: Json | None = None

    def __call__(self, observation: Json) -> Json | None:
        if "task" in observation:
            self._plan = _plan(observation)
            self._asked = next(self._plan)
        # Any other observation is of a step that someone else took, so the question stands.
        elif self._plan and self._asked and observation["tool_name"] == self._asked["tool_name"]:
            with suppress(StopIteration):
                self._asked = self._plan.send(observation["result"] or {})
        return self._asked


def _plan(briefing: Json) -> Plan:
    task, zone = briefing["task"], ZoneInfo(briefing["timeZone"])
    title, length = re.match("Book “(.+?)”", task), re.search(r"(\d+) minutes", task)
    days = [_day(found, briefing["now"]) for found in _DAY.finditer(task)]
    if not (title and length and days):
        yield call("finish", outcome="cannot", message="I only know how to book meetings.")
        return

    directory = (yield call("search_directory")).get("items", ())
    guests = [user["email"] for user in directory if _is_named(user, task)]
    minutes = int(length[1])
    if clock := re.search(r"at (\d\d:\d\d)", task):
        start = datetime.combine(days[0], time.fromisoformat(clock[1]), zone)
    else:
        found = yield call(
            "query_free",
            attendees=["primary", *guests],
            timeMin=datetime.combine(days[0], time(), zone).isoformat(),
            timeMax=datetime.combine(days[-1] + timedelta(days=1), time(), zone).isoformat(),
            durationMinutes=minutes,
            workingHoursOnly=True,
        )
        if not found.get("slots"):
            yield call("finish", outcome="cannot", message="There is no common slot.")
            return
        start = datetime.fromisoformat(found["slots"][0]["start"])
    yield call(
        "create_event",
        calendarId="primary",
        summary=title[1],
        start={"dateTime": start.isoformat()},
        end={"dateTime": (start + timedelta(minutes=minutes)).isoformat()},
        attendees=[{"email": email} for email in guests],
    )
    yield call("finish", outcome="done")


def _is_named(user: Json, task: str) -> bool:
    named = "given_name" in user and re.search(rf"\b{re.escape(user['given_name'])}\b", task)
    return bool(named) or user["email"] in task


def _day(found: re.Match[str], now: str) -> date:
    if found[1]:
        return date.fromisoformat(found[1])
    return date(int(now[:4]), _MONTHS.index(found[3]) + 1, int(found[2]))
