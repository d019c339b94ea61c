"""The mailbox at the start: a task's messages among many that do not matter."""

from collections.abc import Sequence
from functools import cache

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
_SIZES = range(170, 230)
_OLDEST, _UNREAD_AGE, _INBOX_AGE = 70, 3, 14
_UNREAD_FILLERS = 3
_NUMBERS, _PAUSES = range(12, 96), range(3 * MINUTE, 40 * MINUTE, MINUTE)


class Mailbox:
    def __init__(self, company: Company) -> None:
        self._company, self._random = company, company.random
        self._mail = company.world["mail"]
        self._monday = midnight(company.monday, company.zone)
        self._threads = self._random.sample(texts("mail")["threads"], len(texts("mail")["threads"]))
        self._colleagues = [*company.staff, *company.roles.values()]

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

    def weave(
        self, sender: str, marked: str, age: int, query: str, *, to_all: bool = False
    ) -> Source:
        """As one more paragraph in an ordinary thread, so that nothing marks the thread out."""
        passage, quote = with_key_passage(marked)
        is_colleague = sender in self._company.world["users"]
        kinds = ("everyone", "colleague")[not to_all :] if is_colleague else ("customer",)
        fitting = (t for kind in kinds for t in self._threads if t["with"] == kind and _writes(t))
        self._threads.remove(thread := next(fitting))
        messages = self._add_filler(thread, age, sender)
        message = self._random.choice([one for one in messages if one["from"] == sender])
        message["body"] += f"\n\n{passage}"
        reads = (call("search_mail", query=query), call("read_thread", id=message["thread"]))
        title = f"Mail from {self._company.name(sender)}: {message['subject']}"
        return Source("mail", message["id"], quote, title, reads)

    def working_day(self, newest: int, oldest: int) -> int:
        """An age in days that falls on a weekday."""
        return self._random.choice(_weekdays(newest, oldest))

    def fill(self) -> None:
        size = self._random.choice(_SIZES)
        for number, thread in enumerate(self._threads):
            if len(self._mail) >= size:
                return
            is_new = number < _UNREAD_FILLERS
            self._add_filler(
                thread, _UNREAD_AGE if is_new else self.working_day(_UNREAD_AGE + 1, _OLDEST)
            )

    def _add_filler(self, thread: Json, age: int, sender: str = "") -> list[Json]:
        company, pick, kind = self._company, self._random.choice, thread["with"]
        if kind == "newsletter":
            sender = company.outsider(thread["sender"], thread["sender"])
        a = sender or (
            pick(company.customers)["contact"] if kind == "customer" else pick(self._colleagues)
        )
        while (b := pick(self._colleagues)) == a:
            pass
        people, names = {"me": company.me, "a": a, "b": b}, texts("names")
        values = {key: company.given(email) for key, email in people.items()} | {
            "product": pick(names["products"])["name"],
            "project": pick(names["projects"]),
            "number": pick(_NUMBERS),
        }
        if not any(message["by"] == "b" for message in thread["messages"]):
            del people["b"]
        subject, at, added = thread["subject"].format_map(values), self._moment(age), list[Json]()
        for message in thread["messages"]:
            writer, body = people[message["by"]], message["text"].format_map(values)
            to = (
                [EVERYONE]
                if kind == "everyone"
                else [one for one in people.values() if one != writer]
            )
            added.append(
                self._put(writer, subject, body, age, at, added[0] if added else None, to, ())
            )
            at += pick(_PAUSES)
        return added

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


def _writes(thread: Json) -> bool:
    return any(message["by"] == "a" for message in thread["messages"])


@cache
def _weekdays(newest: int, oldest: int) -> list[int]:
    return [age for age in range(newest, oldest + 1) if age % 7 not in (1, 2)]
