"""Tools as Python methods. TRL reads a tool's schema from a signature, hints and a docstring."""

import keyword
import re
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any, Literal

from envcore.core import json_schema
from envcore.core.data import Json

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict}
_TAKEN = ("reset", "get_reward")
_DEEPEST = 6


def tool_method(tool: Json, call: Callable[[Any, str, Json], str]) -> Callable[..., str]:
    """`call` gets the instance, and the tool's and the arguments' own names."""
    schema = tool["input_schema"]
    fields = json_schema.fields(schema, schema)
    own_names = {_identifier(name, ("self",)): name for name in fields}

    def method(self: Any, **arguments: Any) -> str:
        return call(self, tool["name"], {own_names.get(k, k): v for k, v in arguments.items()})

    parameters, lines = [], ""
    for name, own_name in own_names.items():
        about, is_required = fields[own_name]
        default, hint = Parameter.empty if is_required else None, _hint(about, schema)
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, annotation=hint, default=default))
        lines += f"\n    {name}: {_described(own_name, about)}"
    self = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    method.__dict__["__signature__"] = Signature([self, *parameters], return_annotation=str)
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    method.__name__ = _identifier(tool["name"], _TAKEN)
    described = " ".join((tool["description"] or tool["name"]).split())
    method.__doc__ = described + (f"\n\nArgs:{lines}" if lines else "")
    return method


def _identifier(name: str, taken: tuple[str, ...]) -> str:
    """A server's names can be anything, and TRL hides a method that begins with an underscore."""
    name = re.sub(r"\W", "_", name, flags=re.ASCII)
    name = name if name[:1].isalpha() else f"x{name}"
    return name + "_" * (keyword.iskeyword(name) or name in taken)


def _hint(schema: Json, root: Json, level: int = 0) -> Any:
    if schema.get("enum"):
        return Literal[tuple(schema["enum"])]
    if schema.get("type") != "array":
        return _TYPES.get(str(schema.get("type")), str)
    if "items" not in schema or level == _DEEPEST:
        return list
    items = _hint(json_schema.resolved(schema["items"], root), root, level + 1)
    return list[items]  # type: ignore[valid-type]


def _described(field: str, schema: Json) -> str:
    """Hints cannot say what an object holds, so the description does."""
    items = schema.get("items")
    keys = (items if isinstance(items, dict) else schema).get("properties")
    about = " ".join(str(schema.get("description") or field).split())
    return about + (f" (keys: {', '.join(keys)})" if keys else "")
