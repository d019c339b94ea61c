"""The side panel in which a call of one of the office's own tools is filled in and sent."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import streamlit as st

from envcore.core.data import Json, validated
from envcore.core.episode import Episode
from envcore.core.tools import tool_call
from envcore.core.world import Tables
from envcore.envs.calendar.drafts import as_edited, usable_arguments
from envcore.envs.calendar.tools.base import Tool, listing
from envcore.envs.calendar.view.dialogs import send_row
from envcore.envs.calendar.view.grid import Week
from envcore.envs.calendar.view.inputs import Inputs
from envcore.envs.calendar.world.agenda import agenda
from envcore.envs.calendar.world.times import DAY, local
from envcore.envs.office.tools import TOOLS
from envcore.envs.office.view import things
from envcore.envs.office.world.call import instant
from envcore.envs.office.world.messages import (
    by_time,
    name_of,
    reply_addresses,
    with_name,
)
from envcore.ui.play.panel import Panel
from envcore.ui.play.parts import Parts
from envcore.ui.shared import words
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.views.schema_form import widget

_LABELS = {
    "cc": "Copy to",
    "body": "Message",
    "messageId": "Which message",
    "replyAll": "Reply to everyone on it",
    "orderId": "Order",
    "amount": "Amount in dollars",
    "id": "Which",
    "ids": "Which",
    "done": "What was done",
    "notDone": "What was left undone",
}
_BUTTONS = {"send_mail": "Send", "reply": "Send", "forward": "Send", "update_ticket": "Save"}
_FIRST = ("messageId", "to", "cc")
_PEOPLE, _LONG = ("to", "cc", "assignee"), ("body", "note", "message")
_IDS = ("id", "ids", "messageId", "orderId", "about", "done", "notDone")
_TABLES = {
    "read_thread": "mail",
    "archive": "mail",
    "reply": "mail",
    "forward": "mail",
    "read_document": "documents",
}
_KINDS = {"issue_refund": "order", "update_ticket": "ticket"}


def open_form(parts: Parts, tool_name: str, given: object, *, is_proposed: bool = False) -> None:
    if tool_name not in TOOLS:
        notice("There is no such tool.", tone="warn")
        return
    arguments = given if isinstance(given, dict) else {}
    form = partial(_form, parts.episode, tool_name, arguments, is_proposed)
    Panel(parts).open(words.sentence_case(tool_name), form)


def _form(episode: Episode, tool_name: str, given: Json, is_proposed: bool, panel: Panel) -> None:
    count, tool, me = len(episode.steps), TOOLS[tool_name], episode.scenario.brief["user"]
    world, inputs, key = episode.world_after(count), Inputs(), panel.key
    show(things.request(episode, count))
    arguments = _entered(episode, world, tool, inputs, usable_arguments(tool, given, me), key)
    if tool_name == "reply" and (earlier := world["mail"].get(arguments.get("messageId", ""))):
        to, others = reply_addresses(earlier, me)
        names = (with_name(world, one) for one in to + others * arguments.get("replyAll", False))
        show(tag("div.quiet", f"It goes to {', '.join(names)}."))
    if is_proposed:
        untouched = st.session_state.setdefault(f"untouched-{key}", arguments)
        arguments = as_edited(tool, given, me, untouched, arguments)
    if not inputs.problems:
        with inputs.checking():
            validated(tool, arguments)
    with send_row():
        label = _BUTTONS.get(tool_name) or words.sentence_case(tool_name)
        sent = [] if inputs.problems else [tool_call(tool_name, arguments)]
        is_pressed = panel.button(label, sent, type="primary")
        panel.show_problems(inputs.problems if is_pressed else ())
    show(tag("div.quiet", listing(tool)["description"]))


def _entered(
    episode: Episode, world: Tables, tool: type[Tool], inputs: Inputs, initial: Json, key: str
) -> Json:
    """Draws an input for each argument, and gives those that differ from their defaults."""
    schema, arguments = listing(tool)["input_schema"], {}
    fields, required = schema["properties"], schema.get("required", ())
    for name in (name for name in dict.fromkeys((*_FIRST, *fields)) if name in fields):
        field = fields[name]
        value, is_several = initial.get(name, field.get("default")), field["type"] == "array"
        with inputs.checking():
            if name in _IDS:
                entered = _picked(
                    name, dict(_ids(episode, world, tool.tool_name)), is_several, value, key
                )
            elif name in _PEOPLE:
                entered = _picked(name, dict(_people(world, name)), is_several, value, key)
            else:
                entered = widget(
                    _label(name), field, schema, key + name, value, True, name in _LONG
                )()
            if entered not in (None, "", [], field.get("default")):
                arguments[name] = entered
            elif name in required:
                inputs.problems.append(f"Fill in “{_label(name)}”.")
    return arguments


def _label(name: str) -> str:
    return _LABELS.get(name) or words.sentence_case(name)


def _picked(name: str, options: dict[str, str], is_several: bool, value: Any, key: str) -> object:
    chosen = list(value or ()) if is_several else [value] * bool(value)
    options |= {one: one for one in chosen if one not in options}
    label, key = _label(name), key + name

    def worded(one: str) -> str:
        return options.get(one, one)

    if is_several:
        is_open = name in ("to", "cc")
        return st.multiselect(
            label, options, chosen, worded, key, accept_new_options=is_open, select_all=False
        )
    return st.selectbox(label, options, list(options).index(value) if value else None, worded, key)


def _people(world: Tables, field: str) -> Iterator[tuple[str, str]]:
    for email, user in sorted(world["users"].items()):
        if "seats" not in user:
            yield email, f"{user['name']}, {user.get('title') or user['team']}"
    for email in sorted(world.get("contacts", ())) if field != "assignee" else ():
        yield email, with_name(world, email)


def _ids(episode: Episode, world: Tables, tool_name: str) -> Iterator[tuple[str, str]]:
    """What the tool can be aimed at, in words."""
    is_any = tool_name in ("finish", "create_ticket")
    table = _TABLES.get(tool_name, "records")
    if table == "documents":
        yield from (
            (key, f"{one['title']}, {things.day(one['date'])}")
            for key, one in world.get(table, {}).items()
        )
    for key, one in sorted(world.get("records", {}).items()) if table == "records" else ():
        if _KINDS.get(tool_name, one["kind"]) == one["kind"]:
            yield key, f"{key}: {things.in_short(world, one)}"
    if is_any:
        brief = episode.scenario.brief
        zone = ZoneInfo(brief["timeZone"])
        opens = Week.around(local(instant(brief["now"]), zone).date(), zone).span[0]
        writable = [
            key
            for key, one in world["calendars"].items()
            if one["acl"].get(f"user:{brief['user']}") in ("writer", "owner")
        ]
        for entry in agenda(world, brief["user"], writable, (opens, opens + 14 * DAY), zone):
            at = local(entry.start, zone)
            yield (
                entry.event["id"],
                f"{entry.event.get('summary', 'Busy')}, {at:%a} {at.day} {at:%b %H:%M}",
            )
    for one in (
        sorted(world.get("mail", {}).values(), key=by_time, reverse=True)
        if is_any or table == "mail"
        else ()
    ):
        sender = name_of(world, one["from"]) or one["from"]
        yield one["id"], f"{one['subject']}, from {sender}, {things.moment(one['at'])}"
