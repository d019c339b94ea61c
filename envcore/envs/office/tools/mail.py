"""Tools for the mailbox."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from envcore.core.data import Json, quoted
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools.fields import Address, Line, Text
from envcore.envs.office.tools.base import Id, OfficeTool, Page, paged, stored
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.messages import (
    by_time,
    post,
    recipients,
    reply_addresses,
    replying,
    thread_of,
    with_name,
)
from envcore.envs.office.world.search import finder, snippet, terms

PAGE_SIZE = 15
_THREAD_PAGE = 20
_FILTER = re.compile(r"""\b(from|to|subject|is|in|after|before):\s*("[^"]*"|\S+)""", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")

Addresses = Annotated[list[Address], Field(max_length=50)]
Recipients = Annotated[Addresses, Field(min_length=1)]


class SearchMail(OfficeTool):
    """Messages that have all the words, newest first. Filters: from:NAME, to:NAME, subject:WORD,
    is:unread, in:inbox, in:sent, in:archive, after:YYYY-MM-DD, before:YYYY-MM-DD."""

    tool_name = "search_mail"
    query: Line = ""
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        found = list(call.world["mail"].values())
        for name, value in _FILTER.findall(self.query):
            found = list(filter(_condition(call, name.lower(), value.strip('"').lower()), found))
        wanted = terms(_FILTER.sub(" ", self.query))
        names = {one: with_name(call.world, one) for one in {mail["from"] for mail in found}}
        for has in map(finder, wanted):
            found = [
                m for m in found if has(f"{m['subject']} {m['body']} {names[m['from']]}".lower())
            ]
        shown, more = paged(sorted(found, key=by_time, reverse=True), self.page, PAGE_SIZE)
        items = [
            {
                **{field: one[field] for field in ("id", "thread", "at", "subject")},
                "from": with_name(call.world, one["from"]),
                "snippet": snippet(one["body"], wanted),
                **({"unread": True} if one.get("unread") else {}),
            }
            for one in shown
        ]
        return {"messages": items, **more}


def _condition(call: OfficeCall, name: str, value: str) -> Callable[[Json], bool]:
    if name in ("from", "to"):
        known = (*call.world["users"], *call.world["contacts"])
        named = {a for a in known if value in with_name(call.world, a).lower()}
        named = (
            {call.me} if value == "me" else named | {value, f"{value}@{call.me.partition('@')[2]}"}
        )
        if name == "from":
            return lambda mail: mail["from"] in named
        return lambda mail: not named.isdisjoint(recipients(mail))
    if name == "subject":
        return lambda mail: value in mail["subject"].lower()
    if name == "is" and value in ("unread", "read"):
        return lambda mail: mail.get("unread", False) == (value == "unread")
    if name == "in" and value in ("inbox", "sent", "archive"):
        return lambda mail: mail["folder"] == value
    if name in ("after", "before") and _DATE.fullmatch(day := value.replace("/", "-")):
        return lambda mail: (mail["at"] >= day) == (name == "after")
    raise invalid(
        f"{quoted(f'{name}:{value}')} is not a filter.", "The tool's description has them."
    )


class ReadThread(OfficeTool):
    """The whole thread of a message, oldest first."""

    tool_name = "read_thread"
    id: Id = Field(description="Of the thread or of any message in it")
    page: Page = 1

    def act(self, call: OfficeCall) -> Json:
        thread = thread_of(call.world["mail"], stored(call, "mail", self.id)["thread"])
        shown, more = paged(thread, self.page, _THREAD_PAGE)
        for message in shown:
            if message.get("unread"):
                call.world.put("mail", message["id"], {**message, "unread": False})
        messages = [
            {
                **{field: one[field] for field in ("id", "at", "to", "cc") if field in one},
                "from": with_name(call.world, one["from"]),
                "body": one["body"],
            }
            for one in shown
        ]
        about = {"thread": thread[0]["thread"], "subject": thread[0]["subject"]}
        return {**about, "messages": messages, **more}


class _Sending(OfficeTool):
    cc: Addresses = Field([])

    def _send(self, call: OfficeCall, to: list[str], cc: list[str], fields: Json) -> Json:
        to = list(dict.fromkeys(to))
        copied = [address for address in dict.fromkeys((*cc, *self.cc)) if address not in to]
        sent = post(
            call, {"from": call.me, "to": to, **({"cc": copied} if copied else {}), **fields}
        )
        return {
            field: sent[field] for field in ("id", "thread", "to", "cc", "subject") if field in sent
        }


class SendMail(_Sending):
    """Write a new message. Mail cannot be called back."""

    tool_name = "send_mail"
    to: Recipients
    subject: Line
    body: Text

    def act(self, call: OfficeCall) -> Json:
        return self._send(call, self.to, [], {"subject": self.subject, "body": self.body})


class Reply(_Sending):
    """Answer a message's sender, or with replyAll everyone on it. Nothing is quoted."""

    tool_name = "reply"
    messageId: Id
    body: Text
    replyAll: bool = False

    def act(self, call: OfficeCall) -> Json:
        earlier = stored(call, "mail", self.messageId)
        to, others = reply_addresses(earlier, call.me)
        fields = {"thread": earlier["thread"], "subject": replying(earlier["subject"])}
        return self._send(call, to, others * self.replyAll, {**fields, "body": self.body})


class Forward(_Sending):
    """Send one message on, whole, under your note."""

    tool_name = "forward"
    messageId: Id
    to: Recipients
    body: Text = ""

    def act(self, call: OfficeCall) -> Json:
        earlier = stored(call, "mail", self.messageId)
        origin = f"Forwarded from {with_name(call.world, earlier['from'])}:"
        body = "\n\n".join(filter(None, (self.body, origin, earlier["body"])))
        fields = {"subject": f"Fwd: {earlier['subject']}"[:1024], "forwarded": earlier["id"]}
        return self._send(call, self.to, [], {**fields, "body": body})


class Archive(OfficeTool):
    """Take the threads of these messages out of the inbox. Search still finds them."""

    tool_name = "archive"
    ids: Annotated[list[Id], Field(min_length=1, max_length=50)]

    def act(self, call: OfficeCall) -> Json:
        threads = {stored(call, "mail", given)["thread"] for given in self.ids}
        for message in list(call.world["mail"].values()):
            if message["thread"] in threads and message["folder"] == "inbox":
                call.world.put("mail", message["id"], {**message, "folder": "archive"})
        return {"archived": sorted(threads)}
