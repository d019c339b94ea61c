"""The mailbox at the start: a task's messages among many that do not matter."""

from collections.abc import Sequence

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.world.records import DOMAIN
from envcore.envs.calendar.world.times import DAY, HOUR, MINUTE, midnight, written
from envcore.envs.office.tasks.company import Company
from envcore.envs.office.tasks.sources import Source
from envcore.envs.office.tasks.wordings import texts, with_key_passage
from envcore.envs.office.world.messages import replying

EVERYONE = f"everyone@{DOMAIN}"
UNREAD = call("search_mail", query="is:unread")
_SIZES = range(110, 190)
_OLDEST, _UNREAD_AGE, _INBOX_AGE = 70, 3, 14
_UNREAD_FILLERS = 3


class Mailbox:
    def __init__(self, company: Company) -> None:
        self._company, self._random = company, company.random
        self._mail = company.world["mail"]
        self._monday = midnight(company.monday, company.zone)

    def add(
        self,
        sender: str,
        subject: str,
        marked: str,
        age: int,
        *,
        after: Source | None = None,
        to: Sequence[str] = (),
        cc: Sequence[str] = (),
        query: str = "",
    ) -> Source:
        """`age` is in days; what came since Friday is unread. `after` is in the same thread."""
        body, quote = with_key_passage(marked)
        earlier = self._mail[after.id] if after else None
        message = self._put(sender, subject, body, age, self._moment(age), earlier, to, cc)
        find = (
            UNREAD
            if message.get("unread")
            else call("search_mail", query=query or f"from:{sender}")
        )
        reads = after.reads if after else (find, call("read_thread", id=message["thread"]))
        title = f"Mail from {self._company.name(sender)}: {message['subject']}"
        return Source("mail", message["id"], quote, title, reads)

    def working_day(self, newest: int, oldest: int) -> int:
        """An age in days that falls on a weekday."""
        return self._random.choice([n for n in range(newest, oldest + 1) if n % 7 not in (1, 2)])

    def fill(self) -> None:
        threads, size = texts("mail")["threads"], self._random.choice(_SIZES)
        ages = [n for n in range(_UNREAD_AGE + 1, _OLDEST) if n % 7 not in (1, 2)]
        for number, thread in enumerate(self._random.sample(threads, len(threads))):
            if len(self._mail) >= size:
                return
            self._add_filler(
                thread, _UNREAD_AGE if number < _UNREAD_FILLERS else self._random.choice(ages)
            )

    def _add_filler(self, thread: Json, age: int) -> None:
        company, pick, kind = self._company, self._random.choice, thread["with"]
        a, b = self._random.sample([*company.staff, *company.roles.values()], 2)
        if kind == "customer":
            a = pick(company.customers)["contact"]
        elif kind == "newsletter":
            a = company.outsider(thread["sender"], thread["sender"])
        people, names = {"me": company.me, "a": a, "b": b}, texts("names")
        values = {key: company.given(email) for key, email in people.items()} | {
            "product": pick(names["products"])["name"],
            "project": pick(names["projects"]),
            "number": self._random.randrange(12, 96),
        }
        taking_part = {"me", "a", *(message["by"] for message in thread["messages"])}
        subject, at, earlier = thread["subject"].format_map(values), self._moment(age), None
        for message in thread["messages"]:
            others = [people[key] for key in people if key in taking_part and key != message["by"]]
            to = [EVERYONE] if kind == "everyone" else others
            body = message["text"].format_map(values)
            earlier = self._put(people[message["by"]], subject, body, age, at, earlier, to, ())
            at += self._random.randrange(3, 40) * MINUTE

    def _moment(self, age: int) -> int:
        hour = 7 if age == 0 else self._random.randrange(9, 16)
        return self._monday - age * DAY + hour * HOUR + self._random.randrange(60) * MINUTE

    def _put(
        self,
        sender: str,
        subject: str,
        body: str,
        age: int,
        at: int,
        earlier: Json | None,
        to: Sequence[str],
        cc: Sequence[str],
    ) -> Json:
        key, me = self._company.new_id(), self._company.me
        message: Json = {
            "id": key,
            "thread": earlier["thread"] if earlier else key,
            "at": written(at, self._company.zone),
            "from": sender,
            "to": list(to) or [me],
            "subject": replying(earlier["subject"]) if earlier else subject,
            "body": body,
            "folder": "sent" if sender == me else "inbox" if age <= _INBOX_AGE else "archive",
        }
        if cc:
            message["cc"] = list(cc)
        if sender != me and age <= _UNREAD_AGE:
            message["unread"] = True
        self._mail[key] = message
        return message
