"""Any environment for TRL's `GRPOTrainer(environment_factory=...)`. It does not import TRL."""

import json
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, Literal

from envcore import registry
from envcore.core.data import Json
from envcore.core.tools import tool_call
from envcore.runtime.python_api import LazyStore, make
from envcore.runtime.stored_data import find_collection_task

__all__ = ["environment_factory"]

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict}


def environment_factory(name: str, *, store: bool = False, **options: Any) -> type:
    """A class with a method for each tool. Keywords are the options of every reset.

    A data set's columns that are reset options, such as `task_id` and `seed`, choose the episode.
    """
    environment = registry.environment(name)

    # TRL makes a tool of every public method but these two, so there can be no others.
    class Episodes:
        def __init__(self) -> None:
            self._env = make(name, store=store)

        def reset(self, **row: Any) -> str:
            known = environment.options.model_fields
            chosen = {
                key: value for key, value in row.items() if key in known and value is not None
            }
            observation = self._env.reset(**options | chosen).observation
            return (
                f"\n\n{self._env.instructions()}\n\n{json.dumps(observation, ensure_ascii=False)}"
            )

        def get_reward(self) -> float:
            """The score. An episode that the model left unfinished is scored where it stands."""
            return self._env.stop().info["score"] or 0.0

    task = find_collection_task(LazyStore(), environment, options.get("collection"))
    for tool in environment.tools(task.details if task else None):
        setattr(Episodes, tool["name"], _method(tool))
    return Episodes


def _method(tool: Json) -> Callable[..., str]:
    def method(self: Any, **arguments: Any) -> str:
        reply = self._env.step(tool_call(tool["name"], arguments))
        return json.dumps({**reply.observation, "done": reply.done}, ensure_ascii=False)

    # TRL reads a tool's schema from its signature, its type hints and its docstring.
    schema = tool["input_schema"]
    fields, required = schema["properties"], schema.get("required", ())
    parameters = [
        Parameter(
            field,
            Parameter.KEYWORD_ONLY,
            annotation=_hint(about),
            default=Parameter.empty if field in required else None,
        )
        for field, about in fields.items()
    ]
    self = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    lines = "".join(f"\n    {field}: {_described(field, about)}" for field, about in fields.items())
    method.__dict__["__signature__"] = Signature([self, *parameters], return_annotation=str)
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    method.__name__ = tool["name"]
    method.__doc__ = tool["description"] + (f"\n\nArgs:{lines}" if lines else "")
    return method


def _hint(schema: Json) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if schema.get("type") == "array":
        return list[_hint(schema["items"])] if "items" in schema else list  # type: ignore[misc]
    return _TYPES.get(schema.get("type", ""), str)


def _described(field: str, schema: Json) -> str:
    """Hints cannot say what an object holds, so the description does."""
    keys = schema.get("items", schema).get("properties")
    return str(schema.get("description", field)) + (f" (keys: {', '.join(keys)})" if keys else "")
