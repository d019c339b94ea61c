"""Actions as tool calls, the form in which every environment can be played."""

from typing import Any, Literal

from pydantic import BaseModel

from envcore.core.data import Json, object_or_empty, objects_or_empty

Effect = Literal["reads", "adds", "changes", "unknown"]
"""What a tool does to the world. `changes` can overwrite, delete, send or pay something."""

LIST_TOOLS = "list_tools"
_SCHEMA_NAMES = ("parameters", "input_schema", "inputSchema", "params")


def tool_call(tool_name: str, arguments: object) -> Json:
    return {"type": "call_tool", "tool_name": tool_name, "arguments": arguments}


def tool_listing(name: str, description: str, arguments: type[BaseModel]) -> Json:
    """A tool as `list_tools` gives it."""
    schema = arguments.model_json_schema()
    schema.pop("description", None)
    compact = _compact(schema, schema.get("$defs", {}))
    return {"name": name, "description": " ".join(description.split()), "input_schema": compact}


def is_tool_call(action: Json) -> bool:
    return action.get("type") == "call_tool"


def listings_in(logged: object) -> list[Json]:
    """Tools as `list_tools` gives them, from the spellings of OpenAI, Anthropic and others."""
    found = []
    for given in objects_or_empty(logged):
        tool = object_or_empty(given.get("function")) or given
        schemas = (object_or_empty(tool.get(name)) for name in _SCHEMA_NAMES)
        if isinstance(name := tool.get("name"), str):
            about = str(tool.get("description") or tool.get("doc") or "")
            schema = next(filter(None, schemas), {"type": "object", "properties": {}})
            found.append({"name": name, "description": about, "input_schema": schema})
    return found


def function_tools(listings: list[Json]) -> list[Json]:
    """Tools as chat models are given them."""
    return [
        {
            "type": "function",
            "function": {
                "name": tool["name"],
                "description": tool["description"],
                "parameters": tool["input_schema"],
            },
        }
        for tool in listings
    ]


def _compact(node: Any, definitions: Json) -> Any:
    """Without references, titles, lengths and null branches, to fit in a prompt."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    if "anyOf" in node:
        node = _compact(node["anyOf"][0], definitions) | node
    dropped = ("$ref", "$defs", "anyOf", "title", "maxLength", "maxItems")
    schema = {key: value for key, value in node.items() if key not in dropped and value is not None}
    if "items" in schema:
        schema["items"] = _compact(schema["items"], definitions)
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _compact(field, definitions) for name, field in fields}
    return schema
