"""A chat model as a player."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from envcore import registry
from envcore.core.data import Json, parse_json
from envcore.core.episode import Episode, Refusal
from envcore.core.errors import InvalidInputError
from envcore.core.tools import function_tools, tool_call
from envcore.evaluation.agents.llm.conversation import SHORTENINGS, conversation
from envcore.evaluation.agents.llm.endpoint import Completion, ContextFullError, Endpoint
from envcore.evaluation.agents.player import Player, Proposal

_OBJECT = re.compile(r"\{.*\}", re.DOTALL)


class ModelPlayer(Player):
    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self._endpoint = f"llm:{endpoint.model}", endpoint
        self._shortening = 0
        self._in_hand: list[Proposal] = []
        self._in_hand_for = 0

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        """Several calls in one reply are played in order, as long as nobody steps in."""
        count = len(episode.steps)
        undisturbed = (
            count == self._in_hand_for and count and episode.steps[-1].by.actor == self.name
        )
        if refused or not (undisturbed and self._in_hand):
            self._in_hand = _proposals(self._complete(episode, refused))
        self._in_hand_for = count + 1
        return self._in_hand.pop(0)

    def has_more_in_hand(self) -> bool:
        return bool(self._in_hand)

    def _complete(self, episode: Episode, refused: Sequence[Refusal]) -> Completion:
        env = registry.environment(episode.scenario.env)
        tools = function_tools(env.tools(episode.scenario.brief))
        while True:
            try:
                messages = conversation(env, episode, refused, self._shortening)
                return self._endpoint.complete(messages, tools)
            except ContextFullError:
                if self._shortening == len(SHORTENINGS) - 1:
                    raise
                self._shortening += 1


def _proposals(completion: Completion) -> list[Proposal]:
    """One for each call. The first carries the reply's words, tokens and time."""
    message = completion.message
    content = _words(message.get("content"))
    calls = message.get("tool_calls")
    first, *rest = (
        map(_from_call, calls) if isinstance(calls, list) and calls else [_from_text(content)]
    )
    thought = _words(message.get("reasoning_content") or message.get("reasoning"))
    reasoning = "\n\n".join(filter(None, (thought, content))) or None
    spent = replace(
        first, reasoning=reasoning, usage=completion.usage, latency_ms=completion.latency_ms
    )
    return [spent, *(replace(proposal, latency_ms=0.0) for proposal in rest)]


def _from_call(call: Any) -> Proposal:
    function = call.get("function") if isinstance(call, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        return Proposal(call, problem="The call names no tool.")
    arguments = function.get("arguments") or {}
    try:
        # Some servers encode the arguments twice.
        for _ in range(2):
            arguments = parse_json(arguments) if isinstance(arguments, str) else arguments
    except InvalidInputError as error:
        return Proposal(
            tool_call(function["name"], arguments), problem=f"In the arguments: {error}"
        )
    return Proposal(tool_call(function["name"], arguments))


def _from_text(content: str) -> Proposal:
    """Models without tool calling often write the call, or the action, as JSON."""
    found = _OBJECT.search(content)
    try:
        written: Json = parse_json(found[0] if found else "")
    except InvalidInputError:
        return Proposal(problem="The reply has no tool call.")
    if "name" in written:
        arguments = written.get("arguments") or written.get("parameters")
        return _from_call({"function": {"name": written["name"], "arguments": arguments}})
    return Proposal(written)


def _words(content: object) -> str:
    if isinstance(content, list):
        return "".join(
            str(part.get("text", "")) for part in content if isinstance(part, dict)
        ).strip()
    return content.strip() if isinstance(content, str) else ""
