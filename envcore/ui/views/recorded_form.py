"""The form for what an agent should have done in a recording, which starts as what it did."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st

from envcore.core import conversation, json_schema
from envcore.core.data import Json, object_or_empty, parse_json
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.tools import is_tool_call, listings_in, tool_call
from envcore.ui.shared import context
from envcore.ui.shared.shell import once
from envcore.ui.views.schema_form import object_inputs

_REPLY, _CALL = "Reply", "Call a tool"
_Read = Callable[[], Json]


def recorded_action_form(source: Episode, index: int, move: Callable[[Json], None]) -> None:
    taken, key = source.steps[index].action, f"instead/{source.id}/{index}"
    if conversation.is_reply(taken) or is_tool_call(taken):
        first = _CALL if is_tool_call(taken) else _REPLY
        kind = st.segmented_control(
            "It should", (_REPLY, _CALL), default=first, required=True, key=f"{key}/kind"
        )
        draw = partial(_reply, taken, key) if kind == _REPLY else _call(source, taken, key)
    else:
        draw = _object(json_schema.like(taken), taken, key)
    if draw is None:
        return
    with st.form("action", border=False):
        read = draw()

        def submit() -> None:
            with context.reported():
                move(read())

        once("step").form_submit_button("Use this", on_click=submit, type="primary", width=120)


def _reply(taken: Json, key: str) -> _Read:
    said = taken["text"] if conversation.is_reply(taken) else ""
    st.text_area("The right reply", said, 220, key=f"{key}/reply")
    return lambda: conversation.reply(st.session_state[f"{key}/reply"])


def _call(source: Episode, taken: Json, key: str) -> Callable[[], _Read] | None:
    schemas, called = _schemas(source), taken.get("tool_name")
    name = st.selectbox(
        "Tool",
        schemas,
        list(schemas).index(called) if called in schemas else None,
        key=f"{key}/tool",
        placeholder="Choose one, or type its name",
        accept_new_options=True,
    )
    if not (name := (name or "").strip()):
        return None
    given = object_or_empty(taken.get("arguments")) if name == called else {}
    inputs = _object(schemas.get(name, {}), given, f"{key}/{name}")

    def draw() -> _Read:
        read = inputs()
        return lambda: tool_call(name, read())

    return draw


def _object(schema: Json, given: Json, key: str) -> Callable[[], _Read]:
    """A form holds only the fields that are known, so JSON is offered too."""

    def read_json() -> Json:
        if not isinstance(found := parse_json(st.session_state[f"{key}/json"]), dict):
            raise InvalidInputError('Write an object, such as {"id": 7}.')
        return found

    def as_json() -> _Read:
        written = json.dumps(given, indent=1, ensure_ascii=False)
        st.text_area("As JSON", written, 220, key=f"{key}/json")
        return read_json

    if not json_schema.fields(schema, schema) or st.toggle("Write JSON", key=f"{key}/as-json"):
        return as_json
    return partial(object_inputs, schema, schema, key, given)


def _schemas(episode: Episode) -> dict[str, Json]:
    """By the tool's name: as the log defines it, or else as the episode's calls show it."""
    examples: dict[str, Json] = {}
    for action in filter(is_tool_call, (step.action for step in episode.steps)):
        name = str(action.get("tool_name"))
        examples[name] = examples.get(name, {}) | object_or_empty(action.get("arguments"))
    defined = listings_in(episode.scenario.brief.get("tools"))
    seen = {name: json_schema.like(arguments) for name, arguments in examples.items()}
    return dict(sorted((seen | {tool["name"]: tool["input_schema"] for tool in defined}).items()))
