"""The rules of one company, and the memos and mail that have changed some of them."""

import re
from typing import Any, NamedTuple

from envcore.core.data import Json
from envcore.core.scenario import Split
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.company import Company
from envcore.envs.office.tasks.mailbox import Mailbox
from envcore.envs.office.tasks.sources import Source
from envcore.envs.office.tasks.wordings import chosen, texts, with_key_passage

_OTHER_PAGES, _PLAIN_MEMOS = 8, 10


class Rule(NamedTuple):
    value: Any
    source: Source
    printed: Any
    """What the handbook's page says, which differs if the rule has been superseded."""


class Handbook:
    """A page that a task concerns has only the rules that the task holds the player to."""

    def __init__(
        self, company: Company, mailbox: Mailbox, split: Split, *, supersedes: bool
    ) -> None:
        self._company, self._mailbox, self._random = company, mailbox, company.random
        self._split, self._supersedes = split, supersedes
        self._pages: Json = texts("handbook")["pages"]
        self._ids = {page: company.new_id() for page in self._pages}
        self._printed: dict[str, dict[str, str]] = {}
        self._rules: dict[str, Rule] = {}
        self._notes: list[str] = []
        self.has_superseded = False

    def concerns(self, *pages: str) -> None:
        for page in pages:
            self._printed.setdefault(page, {})

    def rule(self, path: str, **names: str) -> Rule:
        """`path` is PAGE.RULE. Where rules are superseded, the first that can be always is."""
        if path not in self._rules:
            page, name = path.split(".")
            can_change = self._supersedes and "values" in self._pages[page]["rules"][name]
            is_changed = can_change and (not self.has_superseded or self._random.random() < 0.6)
            self.has_superseded |= is_changed
            is_disputed = can_change and self._random.random() < 0.5
            self._rules[path] = self._draw(page, name, names, is_changed, is_disputed)
        return self._rules[path]

    def add(
        self, kind: str, title: str, owner: str, marked: str, age: int, query: str = ""
    ) -> Source:
        text, quote = with_key_passage(marked)
        return self._source(
            self._put(self._company.new_id(), kind, title, owner, text, age), quote, query
        )

    def add_memo(self, role: str, marked: str, query: str, age: int = 0) -> Source:
        """Among other news, under a title that says nothing of it."""
        paragraphs = [self._note(), marked]
        owner, age = self._company.roles[role], age or self._mailbox.working_day(4, 60)
        team = self._company.world["users"][owner]["team"]
        title = self._wording("memo_title", team=team, day=self._company.on(-age).partition(" ")[2])
        return self.add("memo", title, owner, "\n\n".join(paragraphs), age, query)

    def write(self) -> None:
        random, roles = self._random, self._company.roles
        for page in [page for page in self._pages if page not in self._printed]:
            for name, spec in self._pages[page]["rules"].items():
                if "needs_names" not in spec and random.random() < 0.75:
                    is_changed = "values" in spec and random.random() < 0.15
                    self._draw(page, name, {}, is_changed, is_disputed=False)
        for page, about in self._pages.items():
            rules = (self._printed.get(page, {}).get(name) for name in about["rules"])
            text = "\n\n".join(filter(None, (about["opening"], *rules, about["closing"])))
            owner, age = roles[about["owner"]], random.between(120, 400)
            self._put(self._ids[page], "handbook", about["title"], owner, text, age)
        for other in random.some(texts("documents")["pages"], _OTHER_PAGES):
            text, age = "\n\n".join(other["paragraphs"]), random.between(120, 400)
            self.add("handbook", other["title"], roles[other["owner"]], text, age)
        for _ in range(_PLAIN_MEMOS):
            self.add_memo(random.choice(list(roles)), self._note(), "")

    def _draw(
        self, page: str, name: str, names: dict[str, str], is_changed: bool, is_disputed: bool
    ) -> Rule:
        about, spec = self._pages[page], self._pages[page]["rules"][name]
        options = spec.get("values", [None])
        printed, *others = self._random.some(options)
        wording = chosen(spec["text"], self._split, self._random)

        def sentence(value: Any) -> str:
            words = value["words"] if isinstance(value, dict) else value
            return wording.format(value=str(words).format(**names), **names)

        self._printed.setdefault(page, {})[name] = sentence(printed)
        value = others[0] if is_changed else printed
        if is_disputed:
            self._dispute(about, sentence(printed if others[-1] == value else others[-1]))
        if is_changed:
            page_read = self._page_source(page, "").reads
            change = self._supersede(about, sentence(value))
            source = change._replace(reads=(*page_read, *change.reads), supersedes=True)
        else:
            source = self._page_source(page, sentence(value))
        return Rule(value, source, printed)

    def announce(self, role: str, marked: str, query: str, age: int = 0) -> Source:
        """In a memo, or in passing in a mail."""
        age = age or self._mailbox.working_day(4, 50)
        if self._random.random() < 0.5:
            return self.add_memo(role, marked, query, age)
        return self._mailbox.weave(self._company.roles[role], marked, age, query, to_all=True)

    def _supersede(self, page: Json, sentence: str) -> Source:
        age, kind = (
            self._mailbox.working_day(17, 50),
            self._random.choice(("change", "change", "trial")),
        )
        days = {
            "since": self._company.on(-age),
            "until": self._company.on(7 * self._random.between(3, 8) + 4),
        }
        query = " ".join(sorted(re.findall(r"\w+", sentence), key=len)[-3:])
        return self.announce(
            page["owner"], self._wording(kind, rule=f"[[{sentence}]]", **days), query, age
        )

    def _dispute(self, page: Json, sentence: str) -> None:
        """Another word on the same rule, which is not in force."""
        company, kind = (
            self._company,
            self._random.choice(("proposal", "future", "trial", "hearsay")),
        )
        age = self._mailbox.working_day(*((60, 68) if kind == "trial" else (4, 14)))
        since = company.on(-age if kind == "trial" else 7 * self._random.between(4, 8))
        text = self._wording(kind, rule=sentence, since=since, until=company.on(-52))
        if kind == "hearsay":
            self._mailbox.weave(self._random.choice(company.staff), text, age, "")
        else:
            self.announce(page["owner"], text, "", age)

    def _page_source(self, page: str, quote: str) -> Source:
        return self._source({"id": self._ids[page], "title": self._pages[page]["title"]}, quote, "")

    def _source(self, document: Json, quote: str, query: str) -> Source:
        find = call("search_documents", query=query or document["title"])
        reads = (find, call("read_document", id=document["id"]))
        return Source("documents", document["id"], quote, document["title"], reads)

    def _put(self, key: str, kind: str, title: str, owner: str, text: str, age: int) -> Json:
        about = {"id": key, "kind": kind, "title": title, "owner": owner}
        document = {**about, "date": self._company.day(-age).isoformat(), "text": text}
        self._company.world["documents"][key] = document
        return document

    def _note(self) -> str:
        self._notes = self._notes or list(texts("documents")["notes"])
        return self._random.take(self._notes)

    def _wording(self, key: str, **values: object) -> str:
        return chosen(texts("handbook")[key], self._split, self._random).format(**values)
