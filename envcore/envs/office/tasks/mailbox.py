"""The mailbox at the start: a task's messages among many that do not matter."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.world.records import DOMAIN
from envcore.envs.calendar.world.times import HOUR, midnight, written
from envcore.envs.office.tasks.company import Company
from envcore.envs.office.tasks.sources import Source
from envcore.envs.office.tasks.wordings import texts, with_key_passage
from envcore.envs.office.world.messages import replying

EVERYONE = f"everyone@{DOMAIN}"
UNREAD = call("search_mail", query="is:unread")
_SIZES = range(110, 150)
_OLDEST, _UNREAD_AGE, _INBOX_AGE = 70, 3, 14
_UNREAD_FILLERS = 3
_CLOCK = [f"{hour:02}:{minute:02}" for hour in range(24) for minute in range(60)]
_NUMBERS, _PAUSES = range(12, 96), range(3, 40)


class Mailbox:
    def __init__(self, company: Company) -> None:
        self._company, self._random = company, company.random
        self._mail = company.world["mail"]
        self._threads = {kind: list(threads) for kind, threads in _threads().items()}
        self._colleagues = [*company.staff, *company.roles.values()]
        self._given = cache(company.given)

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
        thread = self._random.take(next(filter(None, map(self._threads.get, kinds))))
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
        size, left = self._random.choice(_SIZES), [t for one in self._threads.values() for t in one]
        for _ in range(_UNREAD_FILLERS):
            self._add_filler(self._random.take(left), _UNREAD_AGE)
        while len(self._mail) < size:
            self._add_filler(self._random.take(left), self.working_day(_UNREAD_AGE + 1, _OLDEST))

    def _add_filler(self, thread: Json, age: int, a: str = "") -> list[Json]:
        company, pick, kind = self._company, self._random.choice, thread["with"]
        if kind == "newsletter":
            a = company.outsider(thread["sender"], thread["sender"])
        elif not a:
            a = pick(company.customers)["contact"] if kind == "customer" else pick(self._colleagues)
        people = {"me": company.me, "a": a}
        while thread["has_b"] and people.get("b", a) == a:
            people["b"] = pick(self._colleagues)
        values = {key: self._given(email) for key, email in people.items()}
        for key, options in thread["blanks"]:
            values[key] = pick(options)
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
        """In minutes after midnight. Today's mail came before work."""
        opens, hours = (7, 1) if age == 0 else (9, 7)
        return opens * 60 + int(self._random.random() * hours * 60)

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
            "at": _CLOCK[at].join(_around_the_clock(self._company.monday, age, self._company.zone)),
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


@cache
def _threads() -> dict[str, list[Json]]:
    """By kind, each with what it needs filled in. In all of them, the person "a" writes."""
    names, by_kind = texts("names"), dict[str, list[Json]]()
    products = [product["name"] for product in names["products"]]
    blanks = {"product": products, "project": names["projects"], "number": _NUMBERS}
    for thread in texts("mail")["threads"]:
        text, writers = str(thread), {message["by"] for message in thread["messages"]}
        needs = {
            "blanks": [(key, options) for key, options in blanks.items() if f"{{{key}}}" in text],
            "has_b": "b" in writers or "{b}" in text,
        }
        if "a" in writers:
            by_kind.setdefault(thread["with"], []).append(thread | needs)
    return by_kind


@cache
def _weekdays(newest: int, oldest: int) -> list[int]:
    return [age for age in range(newest, oldest + 1) if age % 7 not in (1, 2)]


@cache
def _around_the_clock(monday: date, age: int, zone: ZoneInfo) -> list[str]:
    """What stands before and after the time of day, which is quicker than converting each time."""
    noon = midnight(monday - timedelta(days=age), zone) + 12 * HOUR
    return written(noon, zone).split("12:00", 1)
