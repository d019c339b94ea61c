"""Choosing people, calendars, events and rules from the world that the player sees."""

from dataclasses import dataclass

import streamlit as st

from envcore.core.data import Json, quoted
from envcore.core.world import Tables
from envcore.envs.calendar.tools.fields import Attendee, is_address
from envcore.envs.calendar.view.grid import Week
from envcore.envs.calendar.view.inputs import Inputs, choice_or_other
from envcore.envs.calendar.world.access import group_of, role_on, seen_on
from envcore.envs.calendar.world.agenda import agenda, readable_calendars
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.calendar.world.resources import rule_resource
from envcore.envs.calendar.world.times import city, local


@dataclass(frozen=True)
class Pickers:
    world: Tables
    me: str
    week: Week

    def label(self, key: str) -> str:
        if contact := self.world.get("contacts", {}).get(key):
            return f"{contact['name']}, {key}"
        if (user := self.world["users"].get(key)) is None:
            return str(self.world["calendars"].get(key, {}).get("summary", key))
        if "seats" in user:
            return f"{user['name']}, {user['seats']} seats"
        return f"{user['name']}, {user['team']}, {city(user['timezone'])}"

    def event(self, calendar_id: str, event_id: str) -> Json | None:
        role = role_on(self.world["calendars"].get(calendar_id), self.world["users"][self.me])
        event = find_event(self.world.get("events", {}), event_id)
        return event and seen_on(event, calendar_id, role, self.me)

    def present(self, tool_name: str, target: Json) -> Json:
        """The values that the thing a tool is aimed at has now."""
        calendar_id = target.get("calendarId", "")
        calendar = self.world["calendars"].get(calendar_id, {})
        if tool_name.endswith("_event"):
            event = self.event(calendar_id, target.get("eventId") or "") or {}
            guests = [
                {field: guest[field] for field in Attendee.model_fields if field in guest}
                for guest in event.get("attendees", ())
            ]
            return {**event, "attendees": guests}
        if tool_name.endswith("_rule"):
            role = calendar.get("acl", {}).get(target.get("ruleId"))
            return rule_resource(target["ruleId"], role) if role else {}
        return self.world["list"].get(calendar_id, {}) if tool_name.endswith("_list") else calendar

    def pick_calendar(self, label: str, value: str | None, key: str) -> str:
        known = [
            value or self.me,
            *readable_calendars(self.world, self.me),
            *sorted(self.world["users"]),
        ]
        return st.selectbox(label, dict.fromkeys(known), format_func=self.label, key=key)

    def pick_people(self, inputs: Inputs, label: str, chosen: list[str], key: str) -> list[str]:
        entered = st.multiselect(
            label,
            dict.fromkeys(
                [*sorted(self.world["users"]), *sorted(self.world.get("contacts", ())), *chosen]
            ),
            chosen,
            format_func=self.label,
            key=key,
            placeholder="Choose, or type an address",
            accept_new_options=True,
            select_all=False,
        )
        known = {*chosen, *self.world["calendars"], "primary"}
        inputs.problems += [_no_address(e) for e in entered if e not in known and not is_address(e)]
        return entered

    def pick_event(self, calendar_id: str, value: str | None, key: str) -> str | None:
        labels = {value: value} if value else {}
        for entry in agenda(self.world, self.me, [calendar_id], self.week.span, self.week.zone):
            title = entry.event.get("summary", "Busy")
            labels[entry.event["id"]] = f"{local(entry.start, self.week.zone):%a %H:%M} {title}"
            if series_id := entry.event.get("recurringEventId"):
                labels[series_id] = f"{title}, the whole series"
        other = ("Another event, by its id", "Event id")
        return choice_or_other("Event", labels, next(iter(labels), ""), other, key) or None

    def pick_rule(self, calendar_id: str, value: str | None, key: str) -> str | None:
        acl = self.world["calendars"].get(calendar_id, {}).get("acl", {})
        labels = {
            rule: f"{self.label(rule.partition(':')[2] or 'Everyone')}: {acl[rule]}" for rule in acl
        }
        rules: list[str] = sorted(labels, key=lambda rule: (rule != value, rule))
        return st.selectbox("Rule", rules, format_func=labels.__getitem__, key=key)

    def pick_scope(self, inputs: Inputs, present: Json | None, key: str) -> Json | None:
        people = {email: user for email, user in self.world["users"].items() if "seats" not in user}
        scopes: dict[str, tuple[str, str | None]] = {
            **{self.label(email): ("user", email) for email in sorted(people) if email != self.me},
            **{f"The {user['team']} team": ("group", group_of(user)) for user in people.values()},
            "The whole company": ("domain", self.me.partition("@")[2]),
            "Everyone": ("default", None),
        }
        given = (present["type"], present.get("value")) if present else None
        if given and given not in scopes.values():
            scopes[str(given[1])] = given
        value = next((name for name, scope in scopes.items() if scope == given), None)
        other = ("Someone else, by address", "Their address")
        chosen = choice_or_other("Share with", {name: name for name in scopes}, value, other, key)
        if chosen is None:
            return None
        if chosen not in scopes and not is_address(chosen):
            inputs.problems.append(_no_address(chosen) if chosen else "Type their address.")
        scope_type, address = scopes.get(chosen, ("user", chosen))
        return {"type": scope_type, **({"value": address} if address else {})}


def _no_address(typed: str) -> str:
    return f"{quoted(typed)} is not an email address. Type all of one, or choose from the list."
