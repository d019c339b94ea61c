"""An OpenEnv server: its observation in words, beside a form built from its schema or tools."""

import streamlit as st

from envcore.core.data import Json, parse_json
from envcore.core.episode import Episode, Step
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Task
from envcore.core.tools import tool_call
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import readable
from envcore.ui.views.base import Move, View
from envcore.ui.views.schema_form import object_inputs


class RemoteView(View):
    def guidelines(self, task_id: int | str | None = None) -> str:
        return (
            "This environment runs on an OpenEnv server, which gives the rewards.\n\n"
            "An episode lasts as long as its connection. Forking and verifying play the same seed "
            "and actions on the server again."
        )

    def reset_options(self, task: Task) -> Json:
        typed = st.text_input("The server's own reset options, as JSON", placeholder="{}")
        if not isinstance(options := parse_json(typed.strip() or "{}"), dict):
            raise InvalidInputError('Write the options as an object, such as {"level": 2}.')
        return options

    def introduction(self, episode: Episode) -> Content:
        about = words.shortened(episode.scenario.brief["description"], 2000)
        return tag("div.typed", about), super().introduction(episode)

    def play(self, episode: Episode, move: Move, draft: Json | None) -> None:
        count, (seen, form) = len(episode.steps), st.columns([3, 2])
        # A refused action changed nothing, so what came before it still stands.
        latest = next(
            (s.index + 1 for s in reversed(episode.steps) if set(s.observation) != {"error"}), 0
        )
        with seen:
            content = readable.observation(episode.observation_after(latest)) or "It is empty."
            label = tag("span.label", "Observation")
            show(tag("div.notice.neutral.stack.observed", label, content, tabindex="0"))
        with form:
            self._form(episode, move, draft, f"{episode.id}/{count}")

    def proposal(self, episode: Episode, action: Json) -> Content:
        return readable.action(action)

    def outcome(self, episode: Episode, step: Step) -> Content:
        return readable.observation(step.observation)

    def _form(self, episode: Episode, move: Move, draft: Json | None, key: str) -> None:
        tools = {tool["name"]: tool for tool in self._playable.tools(episode.scenario.brief)}
        if draft:
            name, arguments = self.env.as_tool_call(draft)
            st.session_state["remote-draft"] = key, name, arguments
            st.session_state["remote-tool"] = name if name in tools else next(iter(tools))
        elif draft is not None:
            st.session_state.pop("remote-draft", None)
        name = next(iter(tools))
        if episode.scenario.brief["tools"]:
            name = st.selectbox("Tool", tools, key="remote-tool")
            show(tag("div.quiet.about-input", words.shortened(tools[name]["description"], 400)))
        held = st.session_state.get("remote-draft", ())
        filled_in = held[2] if held[:2] == (key, name) else None
        schema, count = tools[name]["input_schema"], len(episode.steps)
        with st.form("remote-action", border=False):
            read = object_inputs(schema, schema, f"{key}/{name}/{filled_in is None}", filled_in)

            def submit() -> None:
                with context.reported():
                    action = self._playable.checked(episode.scenario, tool_call(name, read()))
                    move(episode.id, count, action)

            once("step").form_submit_button("Step", on_click=submit, type="primary", width=120)
