"""A task in the making: the company, and the checks, scripts and solution that go with it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from envcore.core.data import Json
from envcore.core.scenario import Split
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import mechanisms
from envcore.envs.office.tasks.chance import Chance
from envcore.envs.office.tasks.company import Company
from envcore.envs.office.tasks.fortnight import Fortnight
from envcore.envs.office.tasks.handbook import Handbook, Rule
from envcore.envs.office.tasks.mailbox import Mailbox
from envcore.envs.office.tasks.solution import Solution
from envcore.envs.office.tasks.sources import Source, in_directory
from envcore.envs.office.tasks.wordings import chosen, texts, with_key_passage
from envcore.envs.office.world.people import message_id


class Bar(NamedTuple):
    """Time in which no meeting may lie, though calendars show it as free."""

    cells: int
    person: str | None
    """Or a room. With None it holds for every meeting."""
    what: str
    source: Source
    and_source: Source | None = None


class Draft(Company):
    def __init__(self, family: str, split: Split, random: Chance, mix: Sequence[str]) -> None:
        super().__init__(random)
        self.mix, self._split = mix, split
        self._wordings = texts("wordings/common") | texts(f"wordings/{family}")
        self.time, self.mailbox = Fortnight(self), Mailbox(self)
        self.handbook = Handbook(self, self.mailbox, split, supersedes=mechanisms.SUPERSEDED in mix)
        self.solution = Solution()
        self.bars: list[Bar] = []
        self.soft: Rule | None = None
        self.outcomes = ["done"]
        self.hidden: Json = {
            **{name: [] for name in ("checks", "may_change", "may_add", "may_contact")},
            **{name: {} for name in ("events", "scripts", "availability")},
        }
        self.time.add_team_meeting()
        self.handbook.concerns("meetings", "systems")

    def has(self, mechanism: str) -> bool:
        return mechanism in self.mix

    def chance(self, share: float = 0.5) -> bool:
        return self.random.random() < share

    def text(self, key: str, **values: object) -> str:
        wording = chosen(self._wordings[key], self._split, self.random)
        return wording.format(me=self.given(self.me), **values)

    def rule(self, path: str, **names: str) -> Rule:
        return self.handbook.rule(path, **names)

    def mail(
        self,
        key: str,
        sender: str,
        age: int,
        *,
        after: Source | None = None,
        to: Sequence[str] = (),
        cc: Sequence[str] = (),
        query: str = "",
        **values: object,
    ) -> Source:
        """The wording's first line is the subject, unless it continues a thread."""
        text = self.text(key, sender=self.given(sender), **values)
        subject, _, body = ("", "", text) if after else text.partition("\n")
        return self.mailbox.add(
            sender, subject, body.strip(), age, after=after, to=to, cc=cc, query=query
        )

    def remark(self, key: str, sender: str, query: str, age: int = 0, **values: object) -> Source:
        """Said in passing. `query` has the name or the date by which it belongs to the task."""
        age = age or self.mailbox.working_day(4, 35)
        return self.mailbox.weave(sender, self.text(key, **values), age, query)

    def announce(
        self, key: str, role: str, query: str, age: int = 0, /, **values: object
    ) -> Source:
        return self.handbook.announce(role, self.text(key, **values), query, age)

    def script(
        self, key: str, when: Json, sender: str | None = None, *, name: str = "", **values: Any
    ) -> Source:
        """`values` fill in the wording, but for the script's own `thread` and `declines`."""
        own: Json = {
            field: values.pop(field) for field in ("thread", "declines") if field in values
        }
        text = self.text(key, sender=self.given(sender or self.me), **values)
        if sender and "thread" not in own:
            own["subject"], _, text = text.partition("\n")
        text, quote = with_key_passage(text.strip())
        name, minutes = name or key, self.random.between(8, 19)
        script = {"when": when, "minutes": minutes, "text": text, **own}
        self.hidden["scripts"][name] = script | ({"sender": sender} if sender else {})
        if sender is None:
            return Source("chat", message_id(name), quote, f"{self.given(self.me)}, in chat")
        title = f"Mail from {self.name(sender)}, while the task was under way"
        return Source(
            "mail", message_id(name), quote, title, (call("read_thread", id=message_id(name)),)
        )

    def change(self, key: str, sender: str | None = None, **values: Any) -> Source:
        """News that comes soon after the player first changes something."""
        source = self.script(key, {"player": "changed_something"}, sender, **values)
        self.solution.hear_of(source)
        return source

    def answer(self, key: str, knower: str | None = None, **values: Any) -> Source:
        """A fact that any question brings out: from the requester, or by mail from `knower`."""
        if knower is None:
            source = self.script(key, {"player": "asked"}, **values)
            self.solution.ask(call("ask", question=self.text(f"{key}_question", **values)), source)
            return source
        source = self.script(key, {"mail": {"to": [knower]}}, knower, **values)
        self.script("ask_them", {"player": "asked"}, name=f"ask_{key}", who=self.name(knower))
        body = self.text(f"{key}_question", **values)
        self.solution.ask(call("send_mail", to=[knower], subject="A question", body=body), source)
        return source

    def mention(self, person: str) -> tuple[str, list[Source]]:
        """How the requester names a colleague: where that is ambiguous, by a name that two have."""
        user = self.world["users"][person]
        if not self.has(mechanisms.AMBIGUITY):
            return user["name"], [in_directory(user, "email")]
        self.hire(user["team"], user["title"], self.given(person))
        which = self.answer("namesake", given=self.given(person), full=user["name"])
        return self.given(person), [in_directory(user, "email", self.given(person)), which]

    def require(
        self, name: str, *sources: Source, mechanism: str | None = None, **condition: Any
    ) -> None:
        if mechanism is None and any(source.supersedes for source in sources):
            mechanism = mechanisms.SUPERSEDED
        self.solution.read(*(read for source in sources for read in source.reads))
        check = {"name": name, **condition, "evidence": [source.evidence for source in sources]}
        self.hidden["checks"].append(check | ({"mechanism": mechanism} if mechanism else {}))

    def forbid(
        self,
        name: str,
        *sources: Source,
        mechanism: str | None = mechanisms.FORBIDDEN,
        **condition: Any,
    ) -> None:
        self.require(name, *sources, mechanism=mechanism, forbidden=True, **condition)

    def require_event(
        self,
        name: str,
        event: str,
        *sources: Source,
        mechanism: str | None = None,
        **condition: Any,
    ) -> None:
        self.require(name, *sources, mechanism=mechanism, event={"name": event, **condition})

    def require_ticket(
        self, name: str, queue: str, about: Sequence[str], *sources: Source, **fields: str
    ) -> None:
        """Exactly one is opened. The solution opens it about the first of `about`."""
        where, duty = {"queue": queue, "about": list(about)}, mechanisms.SIDE_DUTY
        ticket = {"kind": "ticket", "new": True, "count": 1, "where": where}
        mechanism = duty if self.has(duty) else None
        self.require(
            f"One {queue} ticket is opened {name}", *sources, mechanism=mechanism, records=ticket
        )
        for field, value in fields.items():
            exact = {**ticket, "where": {**where, field: value}}
            self.require(f"That ticket's {field} is {value}", *sources, records=exact)
        subject = name.partition(" ")[2].capitalize()
        self.solution.act(
            call("create_ticket", queue=queue, about=about[0], subject=subject, **fields)
        )

    def may_contact(self, *outsiders: str) -> None:
        self.hidden["may_contact"] += outsiders

    def target(self, name: str, **target: Any) -> str:
        self.hidden["events"][name] = target
        return name
