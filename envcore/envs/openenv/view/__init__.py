"""What the plain view needs besides, for an OpenEnv server."""

import streamlit as st

from envcore.core.data import Json, parse_json
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Task
from envcore.envs.openenv.view.servers import manage_servers
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content
from envcore.ui.views.base import View
from envcore.ui.views.readable import folded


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

    def description(self, episode: Episode) -> str:
        return words.shortened(episode.scenario.brief["description"], 2000)

    def about(self, episode: Episode) -> Content:
        return (
            folded("About the server", episode.scenario.brief.get("metadata")),
            folded("The reset's metadata", episode.first_metadata),
        )

    def importer(self) -> None:
        manage_servers()
