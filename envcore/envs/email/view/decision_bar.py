"""The mailbox in play, with the keyboard-driven bar that labels an email or looks something up."""

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.envs.email.look_ups import suggested_inputs
from envcore.envs.email.models import (
    BUILT_IN_LABELS,
    RECORD_KINDS,
    as_example,
    has_own_labels,
    label_set_of,
)
from envcore.envs.email.tasks.catalogue import is_shift
from envcore.envs.email.view import shift
from envcore.envs.email.view.mailbox import mailbox
from envcore.ui.shared import context
from envcore.ui.shared.components import PICKERS, component
from envcore.ui.shared.markup import tag
from envcore.ui.views.base import Move
from envcore.ui.views.label_rows import extra_height, label_rows

_TOOLS = {
    "lookup_order": ("order", "O"),
    "check_payment": ("payments", "P"),
    "get_user_history": ("history", "H"),
}
LOOK_UP_KEYS = [
    {"value": tool, "label": label, "key": key} for tool, (label, key) in _TOOLS.items()
]
_NO_EMAIL = {"subject": "", "email_text": "", "sender": ""}
_KEY = "decision-bar"


def decision_bar(
    episode: Episode, move: Move, draft: Json | None, address: str | None = None
) -> None:
    def on_move() -> None:
        # The bar is gone if a rerun has already found the episode ended.
        if sent := st.session_state.get(_KEY, {}).get("move"):
            move(sent["episode"], sent["step"], sent["action"])

    frame, rows = tag("div", tag("div.world"), tag("div.bar")), _rows(episode)
    room = extra_height(rows, len(BUILT_IN_LABELS.fields) + 1)
    component("decision_bar", frame, "queue_keys", "moves", *PICKERS)(
        key=_KEY,
        data={**board(episode), "rows": rows, "room": room, "draft": draft, "address": address},
        on_move_change=on_move,
    )


def board(episode: Episode) -> Json:
    count = len(episode.steps)
    email = episode.observation_after(count)["current_email"]
    return {
        "episode": episode.id,
        "step": count,
        "mailbox": shift.queue_and_email(episode, count)
        if is_shift(episode.scenario)
        else mailbox(episode, count),
        "isShift": is_shift(episode.scenario),
        "email": email and email["email_id"],
        "tools": tool_inputs(email or _NO_EMAIL),
    }


def has_look_ups(episode: Episode) -> bool:
    """Imported mail may come with nothing to look up, and no look-up to name."""
    if not episode.scenario.collection:
        return True
    mail = context.service().store.collections.find(
        episode.scenario.env, episode.scenario.collection
    )
    emails = (mail and mail.find(email["email_id"]) for email in episode.scenario.brief["emails"])
    return any(email.get(key) for email in emails if email for key in (*RECORD_KINDS, "tool"))


def _rows(episode: Episode) -> list[Json]:
    scenario = episode.scenario
    rows = label_rows(label_set_of(scenario.brief), scenario.brief["required_fields"])
    if not has_own_labels(scenario.brief):
        tools = {"field": "use_tool", "title": "Tool", "required": False, "options": LOOK_UP_KEYS}
        return [*rows, *[tools] * has_look_ups(episode)]
    # A scenario carries no examples, as one might be an email of its own with the gold beside it.
    mail = context.service().store.collections.find(scenario.env, scenario.collection or "")
    today = mail.label_set if mail else None
    texts = {as_example(email) for email in scenario.brief["emails"]}

    def with_examples(row: Json) -> Json:
        if not (row.get("isTyped") and today and (field := today.find(row["field"]))):
            return row
        values = ((option, field.find(option["value"])) for option in row["options"])
        options = [
            option | {"examples": [text for text in value.examples if text not in texts][:2]}
            if value
            else option
            for option, value in values
        ]
        return row | {"options": options}

    return list(map(with_examples, rows))


def tool_inputs(email: Json) -> Json:
    return {
        tool: {"input": name, "suggested": value}
        for tool, suggestion in suggested_inputs(email).items()
        for name, value in suggestion.items()
    }
