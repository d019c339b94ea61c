"""The reference solution in the making, and beside it another that differs where it can."""

from collections.abc import Sequence
from typing import Any

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.chance import Chance
from envcore.envs.office.tasks.sources import Source
from envcore.envs.office.world.call import new_event_id
from envcore.envs.office.world.faults import LAG_MINUTES, LIMIT_MINUTES

Pair = tuple[Json, Json]
"""A call of the reference solution, and the other solution's in its place."""

WAIT = call("wait", minutes=30)
# Those first that do harm when they are repeated.
_WRITES = ("issue_refund", "create_event", "create_ticket", "patch_event", "update_ticket")
_LIMITED = ("search_mail", "read_thread")


class Solution:
    """It reads, asks, acts, hears of any change, does the rest, waits for answers, and reports."""

    def __init__(self) -> None:
        self._reads: list[Json] = []
        self._questions: list[Json] = []
        self._answers: list[Json] = []
        self._acts: list[Pair] = []
        self._change: list[Json] = []
        self._rest: list[Pair] = []
        self._later_reads: list[Json] = []
        self.outcome = "done"
        self.not_done: list[str] = []

    def read(self, *reads: Json) -> None:
        known = (*self._reads, *self._answers, *self._change, *self._later_reads)
        self._reads += [one for n, one in enumerate(reads) if one not in (*known, *reads[:n])]

    def read_on(self, search: Json) -> None:
        """Its results have a second page."""
        if search in self._reads:
            more = call(search["tool_name"], **search["arguments"], page=2)
            self._reads.insert(self._reads.index(search) + 1, more)

    def ask(self, question: Json, *answers: Source) -> None:
        self._questions += [question] * (question not in self._questions)
        self._answers += [read for answer in answers for read in answer.reads]

    def hear_of(self, change: Source) -> None:
        self._change = [WAIT, *change.reads]

    def has_heard(self) -> None:
        """The change came during an earlier wait."""
        self._change = self._change[1:]

    def act(self, first: Json, second: Json | None = None, *, last: bool = False) -> None:
        """What is `last` comes after any change of mind."""
        (self._rest if last else self._acts).append((first, second or first))

    def read_then(self, *reads: Json, last: bool = False) -> None:
        """For what cannot be seen, or is of no interest, at the start."""
        for one in reads:
            if one not in self._reads:
                self._later_reads.append(one)
                self.act(one, last=last)

    def next_event_id(self) -> str:
        return new_event_id(1 + sum(one["tool_name"] == "create_event" for one, _ in self._acts))

    def draw_faults(self, random: Chance) -> list[Json]:
        used = {one["tool_name"] for one, _ in (*self._acts, *self._rest)}
        kind = random.choice(("stale", "stale", "saved", "lost"))
        faults = [{"kind": kind, "tool": tool, "call": 1} for tool in _WRITES if tool in used][:1]
        if random.random() < 0.5 or not faults:
            faults.append({"kind": "rate_limit", "tool": random.choice(_LIMITED), "call": 1})
        return faults

    def calls(self, faults: Sequence[Json], *, other: bool = False) -> list[Json]:
        asking = [*self._questions, WAIT, *self._answers] if self._questions else []
        acts, rest = ([pair[other] for pair in pairs] for pairs in (self._acts, self._rest))
        calls = [*self._reads, *asking, *acts, *self._change, *rest, WAIT]
        for fault in faults:
            calls = _overcoming(fault, calls)
        report: dict[str, Any] = {"done": _changed_by(calls), "notDone": self.not_done}
        return [*calls, call("finish", outcome=self.outcome, **report)]


def _changed_by(calls: Sequence[Json]) -> list[str]:
    writes = (one["arguments"] for one in calls if one["tool_name"] in (*_WRITES, "delete_event"))
    ids = (given[key] for given in writes for key in ("orderId", "eventId", "id") if key in given)
    return list(dict.fromkeys(ids))


def _overcoming(fault: Json, calls: list[Json]) -> list[Json]:
    place = next((n for n, one in enumerate(calls) if one["tool_name"] == fault["tool"]), None)
    if place is None:
        return calls
    struck = calls[place]
    if fault["kind"] == "rate_limit":
        cure = [call("wait", minutes=LIMIT_MINUTES), struck]
    else:
        again = [struck] * (fault["kind"] == "lost")
        cure = [call("wait", minutes=LAG_MINUTES), _read_back(struck["arguments"]), *again]
    return [*calls[: place + 1], *cure, *calls[place + 1 :]]


def _read_back(given: Json) -> Json:
    if "eventId" in given:
        return call("get_event", calendarId=given["calendarId"], eventId=given["eventId"])
    if "start" in given:
        window = {"timeMin": given["start"]["dateTime"], "timeMax": given["end"]["dateTime"]}
        return call("list_events", calendarId=given["calendarId"], **window)
    if "about" in given:
        return call("search_records", query=given["about"], kind="ticket")
    return call("get_record", id=given.get("orderId") or given["id"])
