"""A tool's form: pickers for people, events and times, and the usual inputs for the rest."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import streamlit as st

from envcore.core.data import Json
from envcore.envs.calendar.tools.base import Tool, listing
from envcore.envs.calendar.tools.fields import MAX_REMINDER_MINUTES
from envcore.envs.calendar.view.inputs import Inputs, keeping_edits
from envcore.envs.calendar.view.pickers import Pickers
from envcore.envs.calendar.view.time_pickers import (
    pick_instant,
    pick_recurrence,
    pick_times,
    pick_zone,
)
from envcore.envs.calendar.world.times import parse_instant
from envcore.ui.shared import words
from envcore.ui.views.schema_form import widget

# These come first and in this order, followed by the other required ones. The rest are folded away.
_LEADING = (
    "calendarId", "eventId", "ruleId", "summary", "start", "attendees", "items", "location",
    "description", "timeMin", "timeMax", "durationMinutes", "workingHoursOnly", "q", "singleEvents",
    "query", "minSeats", "scope", "role",
)  # fmt: skip
_LABELS = {
    "calendarId": "Calendar",
    "eventId": "Event",
    "ruleId": "Rule",
    "summary": "Title",
    "attendees": "People and rooms",
    "items": "People and rooms",
    "timeMin": "From",
    "timeMax": "Until",
    "q": "Search for",
    "singleEvents": "List a series as its instances",
    "transparency": "Blocks time (opaque) or not",
    "iCalUID": "iCalendar UID",
}
_TARGETS = ("calendarId", "eventId", "ruleId")
_STARTING_VALUES: Json = {"durationMinutes": 30, "singleEvents": True}


def tool_form(
    tool: type[Tool],
    pickers: Pickers,
    inputs: Inputs,
    given: Json,
    key: str,
    fixed: Collection[str] = (),
) -> Json:
    """The arguments as entered. A tool that changes something starts from its present values."""
    schema = listing(tool)["input_schema"]
    fields, required = schema["properties"], schema.get("required", ())
    leading = [name for name in dict.fromkeys((*_LEADING, *required)) if name in fields]
    names = [name for name in dict.fromkeys((*leading, "recurrence", *fields)) if name in fields]
    names = [name for name in names if name != "end"]
    edits = tool.tool_name.startswith(("patch_", "update_", "replace_"))
    main, more = st.container(gap="xsmall"), None
    arguments = {name: given[name] for name in fixed}
    for name in (name for name in names if name not in fixed):
        if name not in leading:
            more = more or st.expander("Repeats and more" if "recurrence" in fields else "More")
        target: Json = {f: arguments[f] for f in _TARGETS if f in arguments}
        present = pickers.present(tool.tool_name, target) if edits else {}
        initial = _STARTING_VALUES | present | given
        # An input starts from its target's present value, and so is a new one for each target.
        about = target if edits or name in _TARGETS else ""
        own_key = f"{key}{about}{name}|"
        field = _Field(name, fields[name], name in required, pickers, inputs, arguments, own_key)
        keeping = nullcontext() if name in _TARGETS else keeping_edits(f"{key}{name}", own_key)
        with main if name in leading or not more else more, keeping:
            entered = field.draw(initial)
        for argument, value in entered.items():
            if tool.tool_name.startswith("patch_") and name not in required:
                if not _same(value, present.get(argument, fields[argument].get("default"))):
                    arguments[argument] = value if value not in ("", []) else None
            elif name in required or value not in (None, "", [], fields[argument].get("default")):
                arguments[argument] = value
    return {
        name: value
        for name, value in arguments.items()
        if value is not None or name not in required
    }


def _same(entered: object, present: object) -> bool:
    return (entered or None) == (present or None)


@dataclass(frozen=True)
class _Field:
    name: str
    schema: Json
    required: bool
    pickers: Pickers
    inputs: Inputs
    earlier: Json
    key: str

    @property
    def label(self) -> str:
        return _LABELS.get(self.name) or words.sentence_case(self.name)

    def draw(self, initial: Json) -> Json:
        """By argument, since one picker gives both start and end."""
        if self.name == "start":
            return pick_times(self.inputs, initial, self.pickers.week, self.key)
        value = initial.get(self.name, self.schema.get("default"))
        return {self.name: self._special(value, initial)}

    def _special(self, value: Any, initial: Json) -> Any:
        pickers, inputs, label, key = self.pickers, self.inputs, self.label, self.key
        calendar_id = self.earlier.get("calendarId", pickers.me)
        match self.name:
            case "calendarId" | "destination" | "email":
                return pickers.pick_calendar(label, value, key)
            case "id" if self.required:
                return pickers.pick_calendar("Calendar", value, key)
            case "eventId":
                return pickers.pick_event(calendar_id, value, key)
            case "ruleId":
                return pickers.pick_rule(calendar_id, value, key)
            case "scope":
                return pickers.pick_scope(inputs, value, key)
            case "attendees" | "items":
                return self._people(value or [])
            case "timeMin" | "timeMax":
                edge = pickers.week.span[self.name == "timeMax"]
                instant = parse_instant(value, label) if value else edge
                return pick_instant(inputs, label, instant, pickers.week, key)
            case "updatedMin" | "originalStart":
                given = value and parse_instant(value, label)
                return pick_instant(inputs, label, given, pickers.week, key)
            case "timeZone":
                return pick_zone(label, value, key)
            case "recurrence" if "recurringEventId" in initial:
                return None
            case "recurrence":
                start = self.earlier.get("start") or initial["start"]
                return pick_recurrence(inputs, value or [], start, pickers.week, key)
            case "reminders":
                return self._reminders(value)
        # To these tools a box that is not ticked is the same as none.
        is_required = self.required or self.schema.get("type") == "boolean"
        is_long = self.name == "description"
        read = widget(label, self.schema, self.schema, key, value, is_required, is_long)
        with inputs.checking():
            return read()
        return value

    def _people(self, present: list[Any]) -> list[Any]:
        fields = self.schema["items"].get("properties")
        if not fields:
            chosen = present or [self.pickers.me]
            return self.pickers.pick_people(self.inputs, self.label, chosen, self.key)
        field = "email" if "email" in fields else "id"
        known = {entry[field]: entry for entry in present}
        chosen = self.pickers.pick_people(self.inputs, self.label, list(known), self.key)
        return [known.get(address, {field: address}) for address in chosen]

    def _reminders(self, present: Json | None) -> Json | None:
        """Edits the first. The others stay as they are."""
        first, *others = (present or {}).get("overrides") or [{"method": "popup"}]
        was, limits = first.get("minutes"), (0, MAX_REMINDER_MINUTES)
        minutes = self.inputs.optional_whole("Reminder, minutes before", was, limits, self.key)
        if minutes == was:
            return present
        return {"overrides": [{**first, "minutes": minutes}, *others]}
