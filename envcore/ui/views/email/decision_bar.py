"""The mailbox in play, with the keyboard-driven bar that labels an email or looks something up."""

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.inbox.models import LABELS, spoken
from envcore.inbox.tasks import is_shift
from envcore.inbox.tools import suggested_inputs
from envcore.ui.components import component
from envcore.ui.markup import tag
from envcore.ui.views.base import Move
from envcore.ui.views.email import shift
from envcore.ui.views.email.mailbox import mailbox

# One row of the keyboard for each row of the bar.
KEYS = {"category": "12345", "priority": "QWE", "department": "ASDF", "action": "ZXCV"}
_TOOLS = {
    "lookup_order": ("order", "O"),
    "check_payment": ("payments", "P"),
    "get_user_history": ("history", "H"),
}
TOOL_KEYS = [{"value": tool, "label": label, "key": key} for tool, (label, key) in _TOOLS.items()]
_NO_EMAIL = {"subject": "", "email_text": "", "sender": ""}
_KEY = "decision-bar"


def decision_bar(
    episode: Episode, move: Move, draft: Json | None, address: str | None = None
) -> None:
    def on_move() -> None:
        # The bar is gone if a rerun has already found the episode ended.
        if sent := st.session_state.get(_KEY, {}).get("move"):
            move(sent["episode"], sent["step"], sent["action"])

    frame = tag("div", tag("div.world"), tag("div.bar"))
    component("decision_bar", frame, "queue_keys", "moves")(
        key=_KEY,
        data={**board(episode), "draft": draft, "address": address},
        on_move_change=on_move,
    )


def board(episode: Episode) -> Json:
    count = len(episode.steps)
    email = episode.observation_after(count)["current_email"]
    return {
        "episode": episode.id,
        "step": count,
        "mailbox": shift.floor(episode, count)
        if is_shift(episode.scenario)
        else mailbox(episode, count),
        "isShift": is_shift(episode.scenario),
        "email": email and email["email_id"],
        "rows": [
            *map(label_row, episode.scenario.brief["required_fields"]),
            {"field": "use_tool", "title": "Tool", "required": False, "options": TOOL_KEYS},
        ],
        "tools": tool_inputs(email or _NO_EMAIL),
    }


def label_row(field: str) -> Json:
    options = [
        {"value": value, "label": spoken(value), "key": key}
        for value, key in zip(LABELS[field], KEYS[field], strict=True)
    ]
    return {"field": field, "title": field.capitalize(), "required": True, "options": options}


def tool_inputs(email: Json) -> Json:
    return {
        tool: {"input": name, "suggested": value}
        for tool, suggestion in suggested_inputs(email).items()
        for name, value in suggestion.items()
    }
