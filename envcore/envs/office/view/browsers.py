"""Mail, documents and records, each as a list beside the one that is open. The log says which."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Step
from envcore.core.world import Tables
from envcore.envs.office.view import things
from envcore.envs.office.world.messages import by_time, thread_of
from envcore.ui.shared.markup import Content, tag

_MOST_LISTED = 60


class Browser(NamedTuple):
    table: str
    search_tool: str
    open_tool: str
    results: str
    """The field of a search's result that lists them."""
    hint: str

    def search(self, steps: Sequence[Step]) -> Step | None:
        """The one whose results are on show. An empty one brings the usual list back."""
        last = _last(steps, self.search_tool)
        return last if last and any(last.action["arguments"].values()) else None

    def opened(self, steps: Sequence[Step], world: Tables) -> Json | None:
        """For mail, the first message of the thread."""
        if not (last := _last(steps, self.open_tool)):
            return None
        result = last.observation["result"]
        return world.get(self.table, {}).get(
            result.get("thread") or result.get("record", result)["id"]
        )

    def box(self, steps: Sequence[Step]) -> Markup:
        """It holds the query whose results are on show."""
        search = self.search(steps)
        query = str(search.action["arguments"].get("query", "")) if search else ""
        named = {"aria-label": f"Search {self.table}", "enterkeyhint": "search"}
        return tag(
            "input.input.office-search", value=query, placeholder=f"Search: {self.hint}", **named
        )

    def markup(self, steps: Sequence[Step], world: Tables, opened: Json | None = None) -> Markup:
        opened, search = opened or self.opened(steps, world), self.search(steps)
        shown, stored = (
            opened.get("thread", opened["id"]) if opened else None,
            world.get(self.table, {}),
        )
        if search:
            result = search.observation["result"]
            listed = [(stored[one["id"]], one.get("snippet", "")) for one in result[self.results]]
            heading = f"{len(listed)} of {result['total']} found"
        else:
            usual = self._usual(list(stored.values()))
            listed = [(one, "") for one in usual[:_MOST_LISTED]]
            heading = "Inbox" if self.table == "mail" else "All"
            heading += f": the first {_MOST_LISTED} of {len(usual)}" * (len(usual) > _MOST_LISTED)
        rows = (self._row(world, one, shown, snippet) for one, snippet in listed)
        nothing = tag(
            "p.quiet.nothing-open", "Nothing is open. Choose something on the left, or search."
        )
        content = self._content(world, opened) if opened else nothing
        return things.panes((tag("div.label.office-heading", heading), rows), content)

    def _usual(self, stored: list[Json]) -> list[Json]:
        if self.table == "mail":
            inbox = sorted((one for one in stored if one["folder"] == "inbox"), key=by_time)
            latest = {one["thread"]: one for one in inbox}
            return sorted(latest.values(), key=by_time, reverse=True)
        return sorted(stored, key=lambda one: (one["kind"], one.get("title", one["id"])))

    def _row(self, world: Tables, one: Json, shown: str | None, snippet: str) -> Markup:
        if self.table == "mail":
            return things.mail_row(world, one, shown, snippet)
        if self.table == "documents":
            return things.document_row(one, shown, snippet)
        return things.record_row(world, one, shown)

    def _content(self, world: Tables, one: Json) -> Content:
        if self.table == "mail":
            return things.thread(world, thread_of(world["mail"], one["thread"]))
        return (things.document if self.table == "documents" else things.record)(world, one)


BROWSERS = {
    "Mail": Browser(
        "mail", "search_mail", "read_thread", "messages", "Words, from:NAME, is:unread"
    ),
    "Documents": Browser("documents", "search_documents", "read_document", "documents", "Words"),
    "Records": Browser(
        "records", "search_records", "get_record", "records", "A name, an id, an address"
    ),
}


def _last(steps: Sequence[Step], tool: str) -> Step | None:
    own = (step for step in reversed(steps) if step.action["tool_name"] == tool)
    return next((step for step in own if not step.observation["failure"]), None)
