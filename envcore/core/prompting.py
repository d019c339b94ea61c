"""What a model is shown. Playing and exporting both use it, so a model meets what it trained on."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from envcore.core.action_sketch import action_sketch
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import LogReader
from envcore.core.data import Frozen, Json
from envcore.core.episode import Episode, Step
from envcore.core.tools import function_tools

Style = Literal["tools", "text"]
INSTRUCTIONS = "{instructions}"
"""In a prompt of the user's, where the task's instructions go."""
MAX_PROMPT_LENGTH = 100_000
REPLY_AS_JSON = "Reply with one action as a JSON object."

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])")


class Prompting(Frozen):
    style: Style = "tools"
    """With `text`, the tools are listed in the system prompt, and a reply is an action as JSON."""
    compact: bool = False
    own_prompt: str | None = Field(default=None, min_length=1, max_length=MAX_PROMPT_LENGTH)

    def system_prompt(self, env: Environment, brief: Json) -> str:
        told = env.compact_instructions(brief) if self.compact else env.instructions(brief)
        if self.own_prompt:
            told = self.own_prompt.replace(INSTRUCTIONS, told)
        return self.with_actions(told, env, brief)

    def with_actions(self, told: str, env: LogReader, brief: Json) -> str:
        """In the text style, a system prompt goes on to say how each action is written."""
        if self.style == "tools" or not (tools := env.tools(brief)):
            return told
        forms = "\n".join(self._form(env, tool) for tool in tools)
        how = f"{REPLY_AS_JSON} A field with ? may be left out."
        return f"{told.rstrip()}\n\n{how}\n{forms}".lstrip()

    def tools(self, env: LogReader, brief: Json) -> list[Json]:
        return function_tools(self.listings(env, brief)) if self.style == "tools" else []

    def listings(self, env: LogReader, brief: Json) -> list[Json]:
        return [*map(_shortened, env.tools(brief))] if self.compact else env.tools(brief)

    def seen(self, env: Environment, episode: Episode, count: int) -> Json:
        """The observation after `count` steps."""
        whole = episode.observation_after(count)
        return env.compact_observation(episode.scenario.brief, whole) if self.compact else whole

    def first_shown(self, env: Environment, brief: Json, steps: Sequence[Step]) -> int:
        """The index of the first step in the conversation. It opens with what that step saw."""
        return len(steps) - env.steps_to_recall(brief, steps) if self.compact else 0

    def _form(self, env: LogReader, tool: Json) -> str:
        about = "" if self.compact else f" {tool['description']}\n "
        return f"- {tool['name']}:{about} {action_sketch(env, tool, compact=self.compact)}"


def _shortened(tool: Json) -> Json:
    return tool | {
        "description": _SENTENCE_END.split(tool["description"])[0],
        "input_schema": _without_descriptions(tool["input_schema"]),
    }


def _without_descriptions(node: Any) -> Any:
    """A property that is itself called description has a schema as its value, and stays."""
    if not isinstance(node, dict):
        return node
    return {
        key: _without_descriptions(part)
        for key, part in node.items()
        if key != "description" or not isinstance(part, str)
    }
