"""From a model's reply to the actions that it proposes."""

import json
from collections.abc import Collection
from dataclasses import replace

from envcore.core.data import Json, object_or_empty, parse_json
from envcore.core.errors import InvalidInputError
from envcore.core.tools import tool_call
from envcore.evaluation.agents.llm.replies import Reply
from envcore.evaluation.agents.player import Proposal

_DECODER = json.JSONDecoder()


def proposals_in(
    reply: Reply, spent: Proposal, tool_names: Collection[str], lacking: str
) -> list[Proposal]:
    """One for each call. The first carries the reply's words, tokens and time."""
    if reply.bad_call:
        return [replace(spent, problem=reply.bad_call)]
    first, *rest = [*map(_from_call, reply.tool_calls)] or [_from_text(reply.text, tool_names)]
    problem = lacking if first.action is None and not first.problem else first.problem
    return [
        replace(spent, action=first.action, problem=problem),
        *(replace(proposal, latency_ms=0.0) for proposal in rest),
    ]


def _from_call(call: Json) -> Proposal:
    function = object_or_empty(call.get("function"))
    if not isinstance(name := function.get("name"), str):
        return Proposal(call, problem="The call names no tool.")
    arguments = function.get("arguments") or {}
    try:
        # Some servers encode the arguments twice.
        for _ in range(2):
            arguments = parse_json(arguments) if isinstance(arguments, str) else arguments
    except InvalidInputError as error:
        return Proposal(tool_call(name, arguments), problem=f"In the arguments: {error}")
    return Proposal(tool_call(name, arguments))


def _from_text(text: str, tool_names: Collection[str]) -> Proposal:
    """The action as JSON, or a call in the shape that chat templates teach."""
    if (written := first_object(text)) is None:
        return Proposal()
    name = written.get("name", written.get("tool_name"))
    arguments = written.get("arguments", written.get("parameters"))
    if isinstance(name, str) and (name in tool_names or arguments is not None):
        return _from_call({"function": {"name": name, "arguments": arguments}})
    return Proposal(written)


def first_object(text: str) -> Json | None:
    start = text.find("{")
    while start >= 0:
        try:
            found: Json = _DECODER.raw_decode(text, start)[0]
        except json.JSONDecodeError as error:
            # On from the fault, so that a part of a broken object is not taken for the whole.
            start = text.find("{", max(error.pos, start + 1))
        except (RecursionError, ValueError):
            return None
        else:
            return found
    return None
