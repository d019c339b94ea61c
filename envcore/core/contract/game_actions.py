"""A game's typed actions as tools and schemas, and to and from JSON."""

import inspect
from collections.abc import Sequence

from pydantic.alias_generators import to_snake

from envcore.core.contract.game import Action
from envcore.core.contract.game_limits import MAX_ACTIONS, require_at_most
from envcore.core.data import Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.tools import tool_call, tool_listing

# The HTTP routes read these from beside an action's fields, and MCP has tools of these names.
_RESERVED_FIELDS = ("type", "tool_name", "step", "episode_id", "metadata")
_RESERVED_TOOLS = ("get_briefing", "start_episode", "reset", "get_reward")


class GameActions:
    def __init__(self, kinds: Sequence[type[Action]]) -> None:
        if not (isinstance(kinds, list | tuple) and kinds and all(map(_is_action, kinds))):
            raise TypeError("actions should be a tuple of envcore.Action subclasses, as in (Move,)")
        require_at_most(len(kinds), MAX_ACTIONS, "actions")
        self._kinds: dict[str, type[Action]] = {to_snake(kind.__name__): kind for kind in kinds}
        for name, kind in self._kinds.items():
            if name in _RESERVED_TOOLS:
                raise TypeError(f"The name {kind.__name__} is taken. Rename that action")
            if taken := [field for field in kind.model_fields if field in _RESERVED_FIELDS]:
                raise TypeError(f"The field name {taken[0]} is taken. Rename it in {kind.__name__}")
        self.tools = [
            tool_listing(name, inspect.cleandoc(kind.__doc__ or name), kind)
            for name, kind in self._kinds.items()
        ]

    @property
    def schema(self) -> Json:
        arguments = [tool["input_schema"] for tool in self.tools]
        if len(arguments) == 1:
            return {"title": "Action", "description": self.tools[0]["description"], **arguments[0]}
        fields = {
            "type": {"const": "call_tool", "type": "string"},
            "tool_name": {"enum": list(self._kinds), "type": "string"},
            "arguments": {"anyOf": arguments},
        }
        return {"title": "Action", "type": "object", "properties": fields, "required": [*fields]}

    def read(self, given: Json) -> Action:
        """A tool call, or just the fields: with `tool_name` too, if there are several kinds."""
        names = list(self._kinds)
        name = given.get("tool_name", names[0] if len(names) == 1 else None)
        if not isinstance(name, str) or name not in names:
            known = ", ".join(names)
            raise InvalidInputError(f"tool_name should be one of {known}, not {quoted(name)}.")
        fields = {key: value for key, value in given.items() if key not in _RESERVED_FIELDS}
        is_call = given.get("type") == "call_tool" or fields.keys() == {"arguments"}
        arguments = fields.get("arguments") if is_call else fields
        return validated(self._kinds[name], {} if arguments is None else arguments)

    def as_call(self, action: Action) -> Json:
        if type(action) not in self._kinds.values():
            raise TypeError(f"{quoted(action)} is not one of the game's actions")
        arguments = action.model_dump(mode="json", by_alias=True)
        return tool_call(to_snake(type(action).__name__), arguments)

    def as_in_schema(self, call: Json) -> Json:
        return dict(call["arguments"]) if len(self._kinds) == 1 else call


def _is_action(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Action)
