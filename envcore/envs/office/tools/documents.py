"""Tools for the handbook, memos and agreements."""

from envcore.core.data import Json
from envcore.envs.calendar.tools.fields import Line
from envcore.envs.office.tools.base import Id, OfficeTool, Page, paged, stored
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.messages import with_name
from envcore.envs.office.world.search import finder, snippet, terms

_PAGE_SIZE = 12
_CHARACTERS_A_PAGE = 6000


class SearchDocuments(OfficeTool):
    """Handbook pages, memos and agreements: those with most of the words first."""

    tool_name = "search_documents"
    query: Line = ""
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        wanted, ranked = terms(self.query), []
        finders = list(map(finder, wanted))
        for one in call.world["documents"].values():
            owner = with_name(call.world, one["owner"])
            text = f"{one['kind']} {one['title']} {owner} {one['text']}".lower()
            if (count := sum(bool(has(text)) for has in finders)) or not wanted:
                in_title = sum(bool(has(one["title"].lower())) for has in finders)
                ranked.append((count, in_title, one["date"], one["id"]))
        shown, more = paged(sorted(ranked, reverse=True), self.page, _PAGE_SIZE)
        found = (call.world["documents"][key] for *_, key in shown)
        items = [{**_about(call, one), "snippet": snippet(one["text"], wanted)} for one in found]
        return {"documents": items, **more}


class ReadDocument(OfficeTool):
    """A document's text."""

    tool_name = "read_document"
    id: Id
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        document = stored(call, "documents", self.id)
        text, more = paged(document["text"], self.page, _CHARACTERS_A_PAGE)
        more.pop("total")
        return {**_about(call, document), "text": text, **more}


def _about(call: OfficeCall, document: Json) -> Json:
    about = {field: document[field] for field in ("id", "kind", "title", "date")}
    return {**about, "owner": with_name(call.world, document["owner"])}
