"""Tools in words, for a model that writes its actions as JSON text."""

import json
from dataclasses import dataclass

from envcore.core import json_schema
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json

_DEEPEST = 6


@dataclass(frozen=True)
class _Argument:
    """Stands in an action where that argument's value goes."""

    written: str
    is_required: bool


def action_sketch(env: LogReader, tool: Json, *, compact: bool) -> str:
    """Such as `{"category": "spam" | "sales", "note"?: string}`. Compact, it has `"note"?`."""
    schema = tool["input_schema"]
    return _written(env.as_action(tool["name"], _arguments(schema, schema, compact, 0)))


def _arguments(schema: Json, root: Json, compact: bool, level: int) -> dict[str, _Argument]:
    found = {}
    for name, (field, is_required) in json_schema.fields(schema, root).items():
        about = "" if compact else field.get("description")
        comment = f" /* {about} */" if about else ""
        kind = _kind(field, root, compact, level + 1) if is_required or not compact else ""
        found[name] = _Argument(kind + comment, is_required)
    return found


def _kind(schema: Json, root: Json, compact: bool, level: int) -> str:
    if isinstance(choices := schema.get("enum"), list):
        return " | ".join(map(_written, choices))
    if level < _DEEPEST and "items" in schema:
        return f"[{_kind(json_schema.resolved(schema['items'], root), root, compact, level + 1)}]"
    if level < _DEEPEST and schema.get("properties"):
        return _written(_arguments(schema, root, compact, level))
    return str(schema.get("type", "any"))


def _written(value: object) -> str:
    if isinstance(value, _Argument):
        return value.written
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "{" + ", ".join(_field(name, part) for name, part in value.items()) + "}"


def _field(name: str, value: object) -> str:
    is_optional = isinstance(value, _Argument) and not value.is_required
    return f"{_written(name)}{'?' * is_optional}: {_written(value)}".removesuffix(": ")
