"""The oracle, the random caller, and the retrying that sensible players share."""

import random
from datetime import datetime, timedelta

from envcore.core.contract.environment import Agent
from envcore.core.data import Json, plain
from envcore.core.scenario import Scenario
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.failures import FAULTS


def retrying(agent: Agent) -> Agent:
    """Overcomes faults as their hints say, so that `agent` never sees one."""
    last: Json | None = None

    def act(observation: Json) -> Json | None:
        nonlocal last
        kind = (observation.get("failure") or {}).get("kind")
        if kind == "auth":
            return call("refresh_token")
        if last is None or not (kind in FAULTS or observation.get("tool_name") == "refresh_token"):
            last = agent(observation)
        return last

    return act


def oracle(scenario: Scenario) -> Agent:
    """Makes the calls that the task's generator worked out, look-ups included."""
    calls = iter(plain(scenario.hidden.get("solution", [call("finish", outcome="done")])))
    return retrying(lambda observation: next(calls, None))


def finishing_at_once(*outcomes: str) -> dict[str, Agent]:
    def always(outcome: str) -> Agent:
        return lambda observation: call("finish", outcome=outcome)

    return {outcome: always(outcome) for outcome in outcomes}


class RandomCaller:
    """Well-formed calls at random, on the people and events that it has come across."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._now = datetime.fromisoformat("2027-03-01T09:00:00Z")
        self._people = ["primary"]
        self._events = ["unknown"]

    def __call__(self, observation: Json) -> Json:
        if "now" in observation:
            self._now = datetime.fromisoformat(observation["now"])
        for item in (observation.get("result") or {}).get("items", ()):
            if "email" in item:
                self._people.append(item["email"])
            elif "start" in item:
                self._events.append(item["id"])

        pick = self._random.choice
        start = self._now + timedelta(hours=self._random.randrange(1, 168))
        edges = [moment.isoformat() for moment in (start, start + timedelta(hours=1))]
        times = {"start": {"dateTime": edges[0]}, "end": {"dateTime": edges[1]}}
        person, event = pick(self._people), pick(self._events)
        return pick(
            [
                call("search_directory"),
                call("get_calendar_list"),
                call("list_events", calendarId=person, timeMin=edges[0], maxResults=10),
                call("query_freebusy", items=[{"id": person}], timeMin=edges[0], timeMax=edges[1]),
                call("create_event", calendarId=person, summary="Meeting", **times),
                call("patch_event", calendarId="primary", eventId=event, **times),
                call("delete_event", calendarId="primary", eventId=event),
                call("finish", outcome=pick(["done", "cannot"])),
            ]
        )
