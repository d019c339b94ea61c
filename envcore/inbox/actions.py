"""Reading an email action, and saying what it was."""

from collections.abc import Sequence

from envcore.core.data import Json, validated
from envcore.core.errors import InvalidInputError
from envcore.inbox.models import LABELS, TOOLS, Action, spoken

_OF_THE_SHIFT = ("open", "wait")


def parse(action: Json, required: Sequence[str], *, is_shift: bool) -> Json:
    # OpenEnv's clients may attach metadata to any action.
    fields = {name: value for name, value in action.items() if name != "metadata"}
    parsed = validated(Action, fields).model_dump(exclude_none=True)
    if parsed.get("wait") is False:
        del parsed["wait"]
    if "use_tool" not in parsed and parsed.pop("tool_input", None):
        raise InvalidInputError(f"tool_input needs use_tool: one of {', '.join(TOOLS)}.")
    if name := next((name for name in _OF_THE_SHIFT if name in parsed), None):
        if not is_shift:
            raise InvalidInputError(f"{name} is an action of task 4 only.")
        if len(parsed) > 1:
            raise InvalidInputError(f"{name} is an action by itself, and takes no other field.")
    elif decides(parsed) or "use_tool" not in parsed:
        missing = [
            f"{field} is required: one of {', '.join(LABELS[field])}."
            for field in required
            if field not in parsed
        ]
        if missing:
            raise InvalidInputError(" ".join(missing))
    return parsed


def decides(action: Json) -> bool:
    return any(field in action for field in LABELS)


def describe(action: Json) -> str:
    if "open" in action:
        return f"opened {action['open']}"
    if "wait" in action:
        return "waited"
    labels = ", ".join(spoken(action[field]) for field in LABELS if field in action)
    tool = action.get("use_tool")
    if not labels:
        return f"looked up with {tool}"
    return f"{labels}, with {tool}" if tool else labels
