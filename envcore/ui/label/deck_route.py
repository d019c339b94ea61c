"""What the deck asks of the server.

It goes over plain HTTP, not through reruns, so that a label needs no live Streamlit session.
"""

from collections.abc import Callable

from pydantic import Field
from starlette.routing import Route

from envcore.annotation.queue import CLOSED, Queue
from envcore.annotation.settling import lacking
from envcore.annotation.submissions import Role, Submission, entry_for, submission_of
from envcore.core.data import Frozen, Json, validated
from envcore.core.errors import ForbiddenError, InvalidInputError, NotFoundError
from envcore.core.scenario import Name
from envcore.evaluation.agents import suggestions
from envcore.runtime.service import EpisodeService
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry, ProjectItem
from envcore.ui.label.cards import cards, layout, layout_version, progress_line
from envcore.ui.shared.direct import direct_route
from envcore.ui.views.items import item_view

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
    editions: dict[Name, int] = Field(default_factory=dict, max_length=EARLIER_ITEMS)
    """Of those cards that show labels, which go out of date."""
    layout_version: Name | None = None
    """Of the fields that the browser asks for."""
    wants: list[Name] = Field(default_factory=list, max_length=HAND_SIZE)
    key: Name = "-"
    tool: str = Field(default="", max_length=60)
    tool_input: str = Field(default="", max_length=200)


class DeckCall:
    """Answers one call."""

    def __init__(self, service: EpisodeService, call: Call) -> None:
        self._service, self._call = service, call
        self._project = service.store.projects.get(call.project)
        self._queue = Queue(service.store, self._project)
        self._who = self._queue.spelling(
            service.caller.name if service.caller.is_signed_in else call.who
        )
        # A tab outlives the sign-in that it was opened under.
        self._is_someone_else = self._who != self._queue.spelling(call.who)

    def sync(self) -> Json:
        """Store the marks, then say what is theirs to do."""
        call, reply = self._call, self.hand_in()
        reply |= {"refusal": self._refusal(), "hand": [], "earlier": [], "cards": {}, "drafts": []}
        if self._is_someone_else:
            return reply
        if call.leaves:
            if call.role == "label":
                self._queue.release(self._who)
            return reply
        with label_log.reading(self._service.store.database, self._project) as items:
            if call.role == "settle":
                hand = items.most_disputed(HAND_SIZE)
                earlier = items.last_decided(EARLIER_ITEMS) if call.is_first else []
            else:
                keys = self._queue.claim(self._who, HAND_SIZE)
                hand = list(map(self._queue.items(keys).__getitem__, keys))
                earlier = items.last_handled(self._who, EARLIER_ITEMS) if call.is_first else []
        missing = [key for key in (*(c.key for c in hand), *call.wants) if key not in call.has]
        shown = self._queue.items(list(call.editions)) if call.editions else {}
        missing += [key for key, item in shown.items() if item.edition != call.editions[key]]
        returned = [item for item in hand if call.role == "label" and self._who in item.labels]
        if call.layout_version not in (None, layout_version(self._project)):
            reply["layout"] = layout(self._project)
        return reply | {
            "hand": [item.key for item in hand],
            "earlier": list(map(self._submission_of, earlier)),
            "drafts": [self._submission_of(item) | {"status": "open"} for item in returned],
            "cards": cards(self._service, self._queue, missing, call.role),
        }

    def hand_in(self) -> Json:
        """Store the marks. On an error none is stored, and the browser keeps them."""
        if not self._call.marks:
            return {"problems": []}
        if self._is_someone_else:
            raise ForbiddenError(self._refusal())
        problems = self._record()
        item_view().after_labels(self._project)
        return {"problems": problems}

    def progress(self) -> Json:
        return progress_line(self._service.store, self._project, self._who, self._call.role)

    def look_up(self) -> Json:
        collection = self._service.store.collections.get(self._project.env, self._project.name)
        if (item := collection.find(self._call.key)) is None:
            raise NotFoundError("The project has no such item.")
        return {"markup": item_view().look_up(item, self._call.tool, self._call.tool_input)}

    def suggest(self) -> Json:
        if (item := self._queue.items([self._call.key]).get(self._call.key)) is None:
            raise NotFoundError("The project has no such item.")
        return suggestions.for_email(self._service, self._project, item)

    def bring_back(self) -> Json:
        self._queue.bring_back_skipped(self._who)
        return {}

    def _refusal(self) -> str | None:
        """Why marks would not be stored now."""
        if self._is_someone_else:
            author = self._queue.spelling(self._call.who)
            return (
                f"This browser is now signed in as {self._who}. Answers by {author} are stored "
                f"only when {author} is signed in."
            )
        return CLOSED if self._call.role == "label" and not self._project.settings.is_open else None

    def _submission_of(self, item: ProjectItem) -> Json:
        return submission_of(item, self._project, self._who, self._call.role)

    def _record(self) -> list[str]:
        """A submission that cannot be stored is named, and does not hold up the rest."""
        sent, problems = self._call.marks, []
        entries: list[tuple[str, Entry]] = []
        items = (
            self._queue.items([str(submission.get("key")) for submission in sent]) if sent else {}
        )
        for fields in sent:
            try:
                submission = validated(Submission, fields)
                if submission.key not in items:
                    raise InvalidInputError("The project has no such item.")
                item = items[submission.key]
                if any(entry.id == submission.id for entry in item.log):
                    continue
                entry = entry_for(submission, self._project, item, self._who, self._call.role)
                is_first = all(key != submission.key for key, _ in entries)
                if is_first and not submission.revises and self._has_done(item):
                    problems.append(_DONE_ELSEWHERE)
                entries.append((submission.key, entry))
            except InvalidInputError as error:
                problems.append(f"One was not stored. {error}")
        if entries and any(entry.late for entry in self._queue.record(entries)):
            problems.append(
                "An item went to someone else while you were away. Your label is kept, uncounted."
            )
        return problems

    def _has_done(self, item: ProjectItem) -> bool:
        if self._call.role == "settle":
            return item.state in ("decided", "left_out")
        label = item.labels.get(self._who)
        return label is not None and not lacking(label, self._project.settings)


_OPERATIONS: dict[str, Callable[[DeckCall], Json]] = {
    operation.__name__: operation
    for operation in (
        DeckCall.sync,
        DeckCall.hand_in,
        DeckCall.progress,
        DeckCall.look_up,
        DeckCall.suggest,
        DeckCall.bring_back,
    )
}


def deck_route(shared_service: EpisodeService) -> Route:
    return direct_route(ADDRESS + "/{name}", shared_service, _answer)


def _answer(service: EpisodeService, body: Json, name: str) -> Json:
    caller, call = service.caller, validated(Call, body)
    caller.require("label" if call.role == "label" else "manage")
    if (operation := _OPERATIONS.get(name)) is None:
        raise NotFoundError("There is no such operation.")
    return operation(DeckCall(service, call))
