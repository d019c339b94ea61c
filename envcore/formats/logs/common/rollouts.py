"""A row with a prompt and a completion, as verifiers and TRL write them."""

from collections.abc import Collection

from envcore.core.data import Json
from envcore.core.rewards.given import number
from envcore.formats.logs.common.fields import decoded
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording


def converse(recording: Recording, row: Json) -> None:
    talk = Conversation(recording)
    talk.add_all(_messages(row.get("prompt"), "user"), is_prompt=True)
    talk.add_all(_messages(row.get("completion"), "assistant"))


def figures_in(row: Json, known: Collection[str]) -> dict[str, float]:
    rest = {name: number(value) for name, value in row.items() if name not in known}
    return {name: value for name, value in rest.items() if value is not None}


def _messages(cell: object, role: str) -> list[Json]:
    """A cell holds messages, perhaps as JSON, or else the text of one."""
    found = decoded(cell)
    messages = list(map(decoded, found)) if isinstance(found, list) else []
    if messages and all(isinstance(one, dict) and "role" in one for one in messages):
        return messages
    return [] if cell in (None, []) else [{"role": role, "content": cell}]
