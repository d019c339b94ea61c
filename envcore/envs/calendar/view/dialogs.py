"""The side panels in which a tool call is put together and sent."""

from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from envcore.core.data import Json
from envcore.core.tools import tool_call
from envcore.envs.calendar.drafts import as_edited, usable_arguments
from envcore.envs.calendar.series_split import can_split, ending_before, starting_at
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.tools.base import listing
from envcore.envs.calendar.view.forms import tool_form
from envcore.envs.calendar.view.inputs import Inputs
from envcore.envs.calendar.view.pickers import Pickers
from envcore.envs.calendar.view.sentences import request
from envcore.envs.calendar.world.occurrences import attendee
from envcore.ui.play.panel import Panel
from envcore.ui.play.parts import Parts
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import notice, show, tag

_FOLLOWING, _WHOLE = "This and following", "The whole series"
_REPLIES = {"Accept": "accepted", "Maybe": "tentative", "Decline": "declined"}


@dataclass(frozen=True)
class Turn:
    """The step that a panel was opened for."""

    parts: Parts
    pickers: Pickers

    def series_to_split(self, calendar_id: str, instance: Json) -> Json | None:
        """It takes two steps, so it is not offered where a single one is being corrected."""
        series = self.pickers.event(calendar_id, instance["recurringEventId"])
        if not series or series["calendar"] != calendar_id or not can_split(series, instance):
            return None
        return series if context.service().store.listings.named([self.parts.episode.id]) else None


def open_tool(turn: Turn, tool_name: str, given: Json, *, is_proposed: bool = False) -> None:
    form = partial(_tool, turn, tool_name, given, is_proposed)
    Panel(turn.parts).open(words.sentence_case(tool_name), form)


def open_draft(turn: Turn, action: Json) -> None:
    """An agent's call in its tool's form, with the arguments that are valid filled in."""
    if tool := TOOLS.get(action["tool_name"]):
        arguments = action["arguments"] if isinstance(action["arguments"], dict) else {}
        open_tool(turn, tool.tool_name, arguments, is_proposed=True)
    else:
        notice("There is no such tool. Choose one under Tools.", tone="warn")


def open_event(turn: Turn, calendar_id: str, event_id: str) -> None:
    Panel(turn.parts).open("Event", partial(_event, turn, calendar_id, event_id))


def _tool(turn: Turn, tool_name: str, given: Json, is_proposed: bool, panel: Panel) -> None:
    show(request(turn.parts.episode))
    if tool_name == "finish":
        _finish(panel)
        return
    tool, me, inputs, key = TOOLS[tool_name], turn.pickers.me, Inputs(), panel.key
    initial = usable_arguments(tool, given, me) if is_proposed else given
    arguments = tool_form(tool, turn.pickers, inputs, initial, key)
    if is_proposed:
        if st.session_state.get("untouched", ("",))[0] != key:
            st.session_state["untouched"] = key, arguments
        arguments = as_edited(tool, given, me, st.session_state["untouched"][1], arguments)
    with send_row():
        sent = [] if inputs.problems else [tool_call(tool_name, arguments)]
        panel.button(words.sentence_case(tool_name), sent, type="primary")
        panel.show_problems(inputs.problems)
    show(tag("div.quiet", listing(tool)["description"]))


def _finish(panel: Panel) -> None:
    message = st.text_input("Message", placeholder="Optional", key=panel.key)
    with st.container(horizontal=True):
        for label, outcome in (("It is done", "done"), ("It cannot be done", "cannot")):
            sent = tool_call("finish", {"outcome": outcome, "message": message})
            panel.button(label, [sent], type="primary" if outcome == "done" else "secondary")
    panel.show_problems()


def _event(turn: Turn, calendar_id: str, event_id: str, panel: Panel) -> None:
    show(request(turn.parts.episode))
    event = turn.pickers.event(calendar_id, event_id) or {"hidden": True}
    if event.get("hidden"):
        notice("This time is taken. You may not see what by.")
        return
    split = None
    if series_id := event.get("recurringEventId"):
        series = turn.series_to_split(calendar_id, event)
        scopes = ["This event", *[_FOLLOWING] * bool(series), _WHOLE]
        scope = st.radio("Change", scopes, horizontal=True, key=f"scope-{panel.key}")
        event_id = series_id if scope == _WHOLE else event_id
        split = series if scope == _FOLLOWING else None
    target = {"calendarId": calendar_id, "eventId": event_id}

    if event["calendar"] != calendar_id and (guest := attendee(event, calendar_id)):
        with st.container(horizontal=True, vertical_alignment="center"):
            reply = guest["responseStatus"].replace("needsAction", "not answered")
            show(f"Invitation from {turn.pickers.label(event['calendar'])}: ", tag("b", reply))
            for label, response in _REPLIES.items():
                entry = {"email": calendar_id, "responseStatus": response}
                panel.button(label, [tool_call("patch_event", {**target, "attendees": [entry]})])
    inputs = Inputs()
    arguments = tool_form(TOOLS["patch_event"], turn.pickers, inputs, target, panel.key, target)
    saving, deleting = [tool_call("patch_event", arguments)], [tool_call("delete_event", target)]
    if split:
        deleting = [ending_before(split, event)]
        saving = [] if inputs.problems else [*deleting, starting_at(split, event, arguments)]
    with send_row():
        panel.button("Save", [] if inputs.problems else saving, type="primary")
        panel.button("Delete", deleting, icon=":material/delete:")
        panel.show_problems(inputs.problems)


def send_row() -> DeltaGenerator:
    """Its button is never disabled, or the click that ends the typing of a fix would be lost."""
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, key="send")
