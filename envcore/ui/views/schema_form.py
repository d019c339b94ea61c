"""Inputs for any JSON schema. Its words are a stranger's, so none is read as Markdown."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from envcore.core import json_schema, legal_moves
from envcore.core.contract.environment import Environment
from envcore.core.data import Json, object_or_empty, parse_json
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.tools import tool_call
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views.numbers import LARGEST, any_number, number_box, whole_number

Reader = Callable[[], Any]
"""Gives what an input holds when its form is sent, or None if it was left empty."""

_MOST_LEVELS = 3


def action_form(
    env: Environment, episode: Episode, move: Callable[[Json], None], draft: Json | None
) -> None:
    """For one of the environment's tools, filled in with any `draft`. An empty one clears it."""
    tools = {tool["name"]: tool for tool in env.tools(episode.scenario.brief)}
    moves = legal_moves.listed_in(
        episode.observation_after(legal_moves.standing_observation(episode))
    )
    tools = {name: tool for name, tool in tools.items() if name in moves} or tools
    name, key, picker = next(iter(tools)), f"{episode.id}/{len(episode.steps)}", f"{env.name} tool"
    if draft:
        called, arguments = env.as_tool_call(draft)
        st.session_state["form draft"] = key, called, arguments
        st.session_state[picker] = called if called in tools else name
    elif draft is not None:
        st.session_state.pop("form draft", None)
    if len(tools) > 1:
        name = st.selectbox("Tool", tools, key=picker)
    show(tag("div.quiet.about-input", words.shortened(tools[name]["description"], 400)))
    held = st.session_state.get("form draft", ())
    filled_in, schema = held[2] if held[:2] == (key, name) else None, tools[name]["input_schema"]
    legal = [] if name in moves else legal_moves.as_fields(moves, schema)
    with st.form("action", border=False):
        read = _inputs(schema, legal, f"{key}/{name}/{filled_in is None}", filled_in)

        def submit() -> None:
            with context.reported():
                move(env.checked(episode.scenario, tool_call(name, read())))

        once("step").form_submit_button("Step", on_click=submit, type="primary", width=120)


def _inputs(schema: Json, legal: list[Json], key: str, draft: object) -> Reader:
    """The fields that `legal` moves fill are one choice among those."""
    if not legal:
        return object_inputs(schema, schema, key, draft)
    given, names = object_or_empty(draft), dict.fromkeys(name for move in legal for name in move)
    st.selectbox(
        _title(" and ".join(names)),
        range(len(legal)),
        next((n for n, move in enumerate(legal) if move.items() <= given.items()), None),
        lambda n: ", ".join(map(str, legal[n].values())),
        key=f"{key}/legal",
        placeholder="Choose a legal move",
    )
    properties = object_or_empty(schema.get("properties"))
    rest = schema | {"properties": {k: part for k, part in properties.items() if k not in names}}
    read_the_rest = object_inputs(rest, rest, key, draft)

    def read() -> Json:
        if (chosen := st.session_state[f"{key}/legal"]) is None:
            raise InvalidInputError("Choose a legal move.")
        return {**legal[chosen], **read_the_rest()}

    return read


def _title(name: str) -> str:
    return re.sub(r"[^\w ]|_", " ", words.sentence_case(name)).strip() or "Value"


def object_inputs(schema: Json, root: Json, key: str, draft: object, level: int = 0) -> Reader:
    given = draft if isinstance(draft, dict) else {}
    readers = {
        name: (
            _input(name, part, is_required, root, f"{key}/{n}", given.get(name), level),
            is_required,
        )
        for n, (name, (part, is_required)) in enumerate(json_schema.fields(schema, root).items())
    }

    def read() -> Json | None:
        values = {
            name: value for name, (reader, _) in readers.items() if (value := reader()) is not None
        }
        if level and not values:
            return None
        if missing := [
            name for name, (_, needed) in readers.items() if needed and name not in values
        ]:
            raise InvalidInputError(f"Fill in {', '.join(missing)}.")
        return values

    return read


def _input(
    name: str, schema: Json, is_required: bool, root: Json, key: str, draft: object, level: int
) -> Reader:
    label, kind = _title(name) + " (optional)" * (not is_required), schema.get("type")
    value = schema.get("default") if draft is None else draft
    if kind == "object" and schema.get("properties") and level < _MOST_LEVELS:
        with st.container(border=True):
            show(tag("span.label", label))
            return object_inputs(schema, root, key, value, level + 1)
    read = widget(label, schema, root, key, value, is_required)
    if about := schema.get("description"):
        show(tag("div.quiet.about-input", words.shortened(str(about), 300)))
    return read


def widget(
    label: str,
    schema: Json,
    root: Json,
    key: str,
    value: object,
    is_required: bool,
    is_long: bool = True,
) -> Reader:
    """The input for one field. Only text that `is_long` can have several lines."""

    def held() -> Any:
        return st.session_state[key]

    kind, items = schema.get("type"), json_schema.resolved(schema.get("items"), root)
    if choices := schema.get("enum") or [True, False] * (kind == "boolean" and not is_required):
        chosen = choices.index(value) if value in choices else 0 if len(choices) == 1 else None
        st.selectbox(label, range(len(choices)), chosen, lambda n: str(choices[n]), key=key)
        return lambda: None if held() is None else choices[held()]
    if kind == "boolean":
        st.checkbox(label, value is True, key=key)
        return held
    if kind in ("integer", "number"):
        number = value if isinstance(value, int | float) and abs(value) <= LARGEST else None
        number_box(label, number, key)
        check = whole_number if kind == "integer" else any_number
        limits = json_schema.bounds(schema)
        # What came from a file may lie outside the limits, and can still be saved as it is.
        unchecked = {None: None, number: number}
        return lambda: unchecked[held()] if held() in unchecked else check(label, held(), *limits)
    if kind == "string":
        box = partial(st.text_area, height="content") if is_long else st.text_input
        box(label, value if isinstance(value, str) else "", key=key)
        return lambda: held() or ("" if is_required else None)
    if kind == "array" and items.get("type") == "string":
        given = list(map(str, value)) if isinstance(value, list) else []
        options = list(dict.fromkeys([*map(str, items.get("enum", ())), *given]))
        st.multiselect(label, options, given, key=key, accept_new_options="enum" not in items)
        return lambda: held() or ([] if is_required else None)
    st.text_area(
        f"{label}, as JSON", "" if value is None else json.dumps(value), "content", key=key
    )
    return lambda: parse_json(held()) if held().strip() else None
