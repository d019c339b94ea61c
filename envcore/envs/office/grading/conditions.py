"""What a check or a script can ask of the world."""

import datetime as dt
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from envcore.core.contract.task_file import Part
from envcore.core.data import Json
from envcore.envs.calendar.tools.fields import Address
from envcore.envs.calendar.world.times import local
from envcore.envs.office.grading import spellings
from envcore.envs.office.grading.event_conditions import EventCondition
from envcore.envs.office.grading.state import State
from envcore.envs.office.tools.records import Kind
from envcore.envs.office.tools.session import Ending
from envcore.envs.office.world.messages import PLAYER, recipients


class MailCondition(Part):
    """The player has sent such mail. Its facts may be spread over several messages."""

    to: list[Address] | None = Field(None, description="To or copied to any of these")
    besides: list[Address] = Field([], description="Without `to`: to anyone but these")
    forwards: str | None = Field(None, description="Only mail that forwards that message")
    words: list[str] = Field([], description="Names or numbers that it must carry")
    amounts: list[float] = Field([])
    date: dt.date | None = None
    date_of: str | None = Field(None, description="The day on which that event now takes place")

    def holds(self, state: State) -> bool:
        sent = [mail for mail in state.sent if self.reaches(set(recipients(mail)) - {state.me})]
        sent = [mail for mail in sent if self.forwards in (None, mail.get("forwarded"))]
        text = "\n".join(f"{mail['subject']}\n{mail['body']}" for mail in sent)
        days = [self.date] if self.date else []
        if self.date_of:
            if not (found := state.events[self.date_of]):
                return False
            days.append(local(found[0].start, state.zone).date())
        today = dt.date.fromisoformat(state.scenario.brief["now"][:10])
        return (
            bool(sent)
            and all(spellings.has_words(text, words) for words in self.words)
            and all(spellings.has_amount(text, amount) for amount in self.amounts)
            and all(spellings.has_date(text, day, today) for day in days)
        )

    def reaches(self, addresses: set[str]) -> bool:
        return bool(addresses - set(self.besides) if self.to is None else addresses & set(self.to))


class RecordCondition(Part):
    """There are such records. In a required check, it also lets the player make them so."""

    kind: Kind
    where: dict[str, str | list[str]] = Field({}, description="Each field's value, or a choice")
    new: bool = Field(False, description="Only those that the player added")
    count: int | None = Field(None, ge=0, description="Without it, at least one")
    total: float | None = Field(None, description="The sum of their amounts")
    after: str | None = Field(None, description="A script that must have come before each")

    def holds(self, state: State) -> bool:
        start = state.at_start("records")
        records = state.touched("records") if self.new else state.world["records"].values()
        found = [
            one for one in records if self.matches(one) and not (self.new and one["id"] in start)
        ]
        if not (found if self.count is None else len(found) == self.count):
            return False
        if self.after:
            came = state.world["happened"].get(self.after)
            steps = (state.world["touched"].get(one["id"], {}).get("step", -1) for one in found)
            if not came or any(step <= came["step"] for step in steps):
                return False
        return (
            self.total is None or abs(sum(r.get("amount", 0) for r in found) - self.total) < 0.005
        )

    def matches(self, record: Json) -> bool:
        if record["kind"] != self.kind or (self.new and record.get("status") == "cancelled"):
            return False
        return all(
            str(record.get(field)) in ([value] if isinstance(value, str) else value)
            for field, value in self.where.items()
        )


class Condition(Part):
    """All that is given must hold."""

    event: EventCondition | None = None
    mail: MailCondition | None = None
    records: RecordCondition | None = None
    player: Literal["asked", "changed_something"] | None = Field(
        None, description="Has asked the requester; or has changed an event or a record"
    )
    happened: str | None = Field(None, description="That script has been delivered")
    outcome: list[Ending] | None = Field(None, description="`finish` gave one of these")
    not_done: list[str] | None = Field(None, description="`finish` listed any of these as not done")
    unless: "Condition | None" = None

    def holds(self, state: State) -> bool:
        return all(self._parts(state))

    def _parts(self, state: State) -> Iterator[bool]:
        world, report = state.world, state.report or {}
        yield self.happened is None or self.happened in world["happened"]
        if self.player == "asked":
            yield any(line["from"] == PLAYER for line in world["chat"].values())
        elif self.player:
            yield any(mark["table"] != "mail" for mark in world["touched"].values())
        yield self.outcome is None or report.get("outcome") in self.outcome
        yield self.not_done is None or not set(self.not_done).isdisjoint(report.get("notDone", ()))
        yield from (part.holds(state) for part in (self.event, self.mail, self.records) if part)
        yield self.unless is None or not self.unless.holds(state)


class Evidence(Part):
    """Where a player can learn what a check asks for."""

    table: Literal["mail", "chat", "documents", "records", "events", "users"]
    id: str
    quote: str = Field(min_length=1, description="The words or the value that matter")
    title: str = Field("", description="What to call it")


class Check(Condition):
    name: str
    forbidden: bool = Field(False, description="Then it must not hold")
    evidence: list[Evidence] = Field([], description="None where the request itself says it")
    mechanism: str | None = None

    @property
    def title(self) -> str:
        return f"Must not happen: {self.name}" if self.forbidden else self.name
