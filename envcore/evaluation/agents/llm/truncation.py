"""Noticing a server that cuts a prompt to its context and says nothing, as Ollama does.

Only its count of the prompt's tokens shows it, and every model counts differently. So a count that
looks wrong is checked: the prompt is sent once more with padding, and the count has to grow.
"""

import json

from envcore.core.data import Json
from envcore.core.model_calls import messages_of

_SMALLEST_CONTEXT, _CONTEXT_UNIT, _SLACK = 2048, 1024, 8
_FEWEST_CHARACTERS_A_TOKEN, _MOST_CHARACTERS_A_TOKEN = 2.5, 8
_PADDING_TOKENS = 1000
PADDING = "\n\nIgnore what follows." + " and" * _PADDING_TOKENS


def looks_cut(count: int, request: Json, earlier_count: int | None, earlier: Json | None) -> bool:
    """The count is the size of a context, or has grown less than the conversation has."""
    most = len(json.dumps(request)) / _FEWEST_CHARACTERS_A_TOKEN
    if not _SMALLEST_CONTEXT - _SLACK <= count <= most:
        return False
    added = _characters_added(request, earlier or {})
    has_stalled = (
        earlier_count and added and count < earlier_count + added / _MOST_CHARACTERS_A_TOKEN
    )
    return bool(has_stalled) or (count + _SLACK) % _CONTEXT_UNIT <= 2 * _SLACK


def is_cut(count: int, padded_count: int) -> bool:
    return padded_count - count < 0.9 * _PADDING_TOKENS


def advice(count: int) -> str:
    return (
        f"The endpoint cut the prompt to its context, and the model saw only {count:,} tokens. "
        "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx), or use "
        "the compact prompt: --compact."
    )


def _characters_added(request: Json, earlier: Json) -> int:
    """Zero unless the request goes on from the earlier one."""
    now, before = messages_of(request), messages_of(earlier)
    added = now[len(before) :] if now[: len(before)] == before else []
    return sum(len(str(message.get("content") or message.get("output") or "")) for message in added)
