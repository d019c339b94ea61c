"""What the deck asks of the server.

It goes over plain HTTP, not through reruns, so that a label needs no live Streamlit session.
"""

from collections.abc import Callable

from pydantic import Field
from starlette.routing import Route

from envcore.agents import suggestions
from envcore.core.data import Frozen, Json, validated
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.core.scenario import Name
from envcore.inbox.models import RECORD_KINDS, Tool
from envcore.inbox.tasks import find_email
from envcore.inbox.tools import INPUTS, use_tool
from envcore.labels.marks import Mark, Role, entry_for, mark_of
from envcore.labels.queue import Queue
from envcore.play.desk import Desk
from envcore.store import ledger
from envcore.store.cases import Case, Entry
from envcore.ui import context
from envcore.ui.direct import direct_route
from envcore.ui.labelling.cards import cards, progress_line
from envcore.ui.views.email.mailbox import tool_result

ADDRESS = "/labelling"
HAND_SIZE = 20
EARLIER_ITEMS = 500
_DONE_ELSEWHERE = "That item had been done in another tab. The answer from this one now counts."


class Call(Frozen):
    project: Name
    who: Name
    role: Role
    marks: list[Json] = Field(default_factory=list, max_length=100)
    is_first: bool = False
    leaves: bool = False
    has: list[Name] = Field(default_factory=list)
    """The keys of the cards that the browser has."""
    wants: list[Name] = Field(default_factory=list, max_length=HAND_SIZE)
    key: Name = "-"
    tool: Tool = "lookup_order"
    tool_input: str = Field(default="", max_length=200)


class Dealer:
    """Answers one call."""

    def __init__(self, desk: Desk, call: Call) -> None:
        self._desk, self._call = desk, call
        self._project = desk.store.projects.get(call.project)
        self._queue = Queue(desk.store, self._project)
        self._who = self._queue.spelling(call.who)

    def sync(self) -> Json:
        """Store the marks, then say what is theirs to do."""
        call, problems = self._call, self._record()
        if call.marks:
            context.ranking().start_if_due(self._project)
        if call.leaves:
            if call.role == "label":
                self._queue.hand_back(self._who)
            return {"problems": problems}
        with ledger.reading(self._desk.store.database, self._project) as cases:
            if call.role == "settle":
                hand = [case.key for case in cases.most_disputed(HAND_SIZE)]
                earlier = cases.last_decided(EARLIER_ITEMS) if call.is_first else []
            else:
                hand = self._queue.hand(self._who, HAND_SIZE)
                earlier = cases.last_handled(self._who, EARLIER_ITEMS) if call.is_first else []
        missing = [key for key in (*hand, *call.wants) if key not in call.has]
        return {
            "problems": problems,
            "hand": hand,
            "earlier": [mark_of(case, self._project, self._who, call.role) for case in earlier],
            "cards": cards(self._desk, self._queue, missing, call.role),
        }

    def progress(self) -> Json:
        return progress_line(self._desk.store, self._project, self._who, self._call.role)

    def look_up(self) -> Json:
        collection = self._desk.store.collections.get(self._project.env, self._project.name)
        email, tool = find_email(collection, self._call.key), self._call.tool
        records = {kind: email.get(kind, ()) for kind in RECORD_KINDS}
        result = use_tool(records, tool, {INPUTS[tool][0]: self._call.tool_input})
        return {"markup": tool_result(result)}

    def suggest(self) -> Json:
        if (case := self._queue.cases([self._call.key]).get(self._call.key)) is None:
            raise NotFoundError("The project has no such item.")
        return suggestions.for_email(self._desk, self._project, case)

    def bring_back(self) -> Json:
        self._queue.bring_back_skipped(self._who)
        return {}

    def _record(self) -> list[str]:
        """A mark that cannot be stored is named, and does not hold up the rest."""
        sent, problems = self._call.marks, []
        entries: list[tuple[str, Entry]] = []
        cases = self._queue.cases([str(mark.get("key")) for mark in sent]) if sent else {}
        for fields in sent:
            try:
                mark = validated(Mark, fields)
                if mark.key not in cases:
                    raise InvalidInputError("The project has no such item.")
                entry = entry_for(mark, self._project, cases[mark.key], self._who, self._call.role)
                if all(key != mark.key for key, _ in entries) and self._replaces_unseen(
                    mark, cases
                ):
                    problems.append(_DONE_ELSEWHERE)
                entries.append((mark.key, entry))
            except InvalidInputError as error:
                problems.append(f"One was not stored. {error}")
        if entries and any(entry.late for entry in self._queue.record(entries)):
            problems.append(
                "An item went to someone else while you were away. Your label is kept, uncounted."
            )
        return problems

    def _replaces_unseen(self, mark: Mark, cases: dict[str, Case]) -> bool:
        case = cases[mark.key]
        standing = case.labels.get(self._who) if self._call.role == "label" else case.decision
        is_resent = any(entry.id == mark.id for entry in case.log)
        return standing is not None and not mark.revises and not is_resent


_OPERATIONS: dict[str, Callable[[Dealer], Json]] = {
    operation.__name__: operation
    for operation in (
        Dealer.sync,
        Dealer.progress,
        Dealer.look_up,
        Dealer.suggest,
        Dealer.bring_back,
    )
}


def deck_route(shared_desk: Desk) -> Route:
    return direct_route(ADDRESS + "/{name}", shared_desk, _answer)


def _answer(desk: Desk, body: Json, name: str) -> Json:
    caller, call = desk.caller, validated(Call, body)
    caller.require("label" if call.role == "label" else "manage")
    if (operation := _OPERATIONS.get(name)) is None:
        raise NotFoundError("There is no such operation.")
    who = caller.name if caller.is_signed_in else call.who
    return operation(Dealer(desk, call.model_copy(update={"who": who})))
