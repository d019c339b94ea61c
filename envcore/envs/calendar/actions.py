"""The two spellings of an action, and the shapes of observations."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import ConfigDict, Field

from envcore.core.data import Frozen, Json, validated
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Name
from envcore.core.tools import LIST_TOOLS, tool_call
from envcore.envs.calendar.failures import Kind, ToolError
from envcore.envs.calendar.tools import ALIASES, TOOLS
from envcore.envs.calendar.tools.base import Tool


class CallToolAction(Frozen):
    """Call a tool, or list the tools. `{"type": TOOL, "payload": {...}}` is short for a call."""

    type: Name = Field("call_tool", examples=["call_tool", LIST_TOOLS])
    tool_name: Name | None = None
    # Any value: arguments that are no object are the tool's to refuse, as a step.
    arguments: Any = Field(None, json_schema_extra={"type": "object"})
    payload: Any = Field(None, json_schema_extra={"type": "object"})
    metadata: Json | None = None


class FirstObservation(Frozen):
    message: str
    task: str
    user: str
    now: str
    timeZone: str


class Error(Frozen):
    error_type: str
    message: str


class Failure(Frozen):
    kind: Kind
    http_status: int
    reason: str
    recoverable: bool
    hint: str


class Observation(Frozen):
    model_config = ConfigDict(title="CallToolObservation")

    status: Literal["success", "denied", "failed"]
    tool_name: str
    result: Json | None
    error: Error | None
    failure: Failure | None


def call(tool_name: str, **arguments: Any) -> Json:
    return tool_call(tool_name, arguments)


def observation(tool_name: str, result: Json | None, error: ToolError | None) -> Json:
    status = "denied" if error and error.kind == "permission" else "failed"
    return {
        "status": status if error else "success",
        "tool_name": tool_name,
        "result": result,
        "error": error.error if error else None,
        "failure": error.failure if error else None,
    }


def parse_action(raw: Json) -> Json:
    action = validated(CallToolAction, raw)
    is_long = action.type == "call_tool"
    name = action.tool_name if is_long else action.type
    if name is None:
        raise InvalidInputError("tool_name is required. {'type': 'list_tools'} lists the tools.")
    if action.tool_name not in (None, name) or None not in (action.arguments, action.payload):
        raise InvalidInputError("Give tool_name with arguments, or type with payload, not both.")
    arguments = action.payload if action.arguments is None else action.arguments
    return tool_call(ALIASES.get(name, name), {} if arguments is None else arguments)


def comparable(action: Json, tools: Mapping[str, type[Tool]] = TOOLS) -> Json:
    """Without arguments that repeat a default, or a finish's message, which nothing reads."""
    name = action["tool_name"]
    try:
        tool = validated(tools[name], action["arguments"])
    except (KeyError, InvalidInputError):
        return action
    unread = {"message"} if name == "finish" else None
    # A null is kept, since in a patch it clears the field.
    nulls = {key: None for key, value in action["arguments"].items() if value is None}
    return tool_call(name, tool.model_dump(exclude_defaults=True, exclude=unread) | nulls)


def describe(action: Json, subjects: Sequence[str]) -> str:
    """The tool, and the first of those arguments that it was given."""
    arguments = action["arguments"] if isinstance(action["arguments"], dict) else {}
    about = next((arguments[field] for field in subjects if arguments.get(field)), "")
    return f"{action['tool_name'].replace('_', ' ')}{f': {about}' if about else ''}"
