"""The office's built-in players, besides the oracle, which replays the reference solution."""

import random
import re
from collections.abc import Generator
from datetime import datetime, timedelta

from envcore.core.contract.environment import Agent
from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.agents.players import RandomCaller

_MOST_THREADS, _MOST_DOCUMENTS = 6, 2
_ORDER = re.compile(r"ORD-\d+")


def heuristic() -> Agent:
    """Takes everything at its word: it refunds what is claimed, and books the first free time."""
    plan = _at_face_value()
    next(plan)

    def act(observation: Json) -> Json | None:
        try:
            return plan.send(observation)
        except StopIteration:
            return None

    return act


def _at_face_value() -> Generator[Json, Json, None]:
    first = yield {}
    request, text = first.get("task", ""), first.get("task", "")
    found = yield call("search_documents", query=request)
    for document in _listed(found, "documents")[:_MOST_DOCUMENTS]:
        yield call("read_document", id=document["id"])
    found = yield call("search_mail", query="is:unread")
    for message in _listed(found, "messages")[:_MOST_THREADS]:
        thread = yield call("read_thread", id=message["id"])
        text += " ".join(one.get("body", "") for one in _listed(thread, "messages"))
    for key in dict.fromkeys(_ORDER.findall(text)):
        order = ((yield call("get_record", id=key)).get("result") or {}).get("record")
        if order:
            yield call("issue_refund", orderId=key, amount=order["total"], reason="As asked")
    found = yield call("search_directory")
    guests = [
        one["email"] for one in _listed(found, "items") if "email" in one and one["name"] in text
    ]
    if guests and "user" in first:
        now = datetime.fromisoformat(first["now"])
        week = {"timeMin": first["now"], "timeMax": (now + timedelta(days=5)).isoformat()}
        people = {"attendees": ["primary", *guests], "durationMinutes": 60}
        found = yield call("query_free", **week, **people, workingHoursOnly=True)
        for slot in _listed(found, "slots")[:1]:
            start = datetime.fromisoformat(slot["start"])
            edges = {"start": start, "end": start + timedelta(hours=1)}
            times = {edge: {"dateTime": moment.isoformat()} for edge, moment in edges.items()}
            invited = [{"email": email} for email in guests]
            yield call(
                "create_event", calendarId="primary", summary="Meeting", attendees=invited, **times
            )
    yield call("finish", outcome="done")


def _listed(observation: Json, field: str) -> list[Json]:
    return list((observation.get("result") or {}).get(field, ()))


class RandomWorker:
    """Well-formed calls at random, on what it has come across."""

    def __init__(self, seed: int) -> None:
        self._random, self._calendar = random.Random(seed), RandomCaller(seed)
        self._ids = {field: ["unknown"] for field in ("messages", "documents", "records")}

    def __call__(self, observation: Json) -> Json:
        for field, ids in self._ids.items():
            ids += [item["id"] for item in _listed(observation, field)]
        pick, on_the_calendar = self._random.choice, self._calendar(observation)
        message, document, record = map(pick, self._ids.values())
        calls = [
            *(call(f"search_{what}") for what in ("mail", "documents", "records")),
            call("read_thread", id=message),
            call("reply", messageId=message, body="Is there anything else?"),
            call("read_document", id=document),
            call("issue_refund", orderId=record, amount=pick((10, 100)), reason="Goodwill"),
            call("update_ticket", id=record, status="closed"),
            call("ask", question="Is there anything else?"),
            call("wait"),
        ]
        is_offered = on_the_calendar["tool_name"] != "get_calendar_list"
        return pick([*calls, *[on_the_calendar] * 6 * is_offered])
