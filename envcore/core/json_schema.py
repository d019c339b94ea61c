"""Reading a server's JSON schemas, which may be anything."""

import random
from collections.abc import Iterator
from itertools import count

from envcore.core.data import Json
from envcore.core.rewards.given import number

SAMPLE = "x-sample"
"""In a schema that was made from an example: the only value that is known to be taken."""

_MOST_LEVELS = 6
# A schema that refers to itself can ask for billions.
_MOST_DRAWN = 10_000
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
_WORDS = ("yes", "no", "hello", "next", "stop", "left", "right")


def resolved(node: object, root: Json) -> Json:
    """Without a reference, and with the first branch that is not null in place of a choice."""
    for _ in range(_MOST_LEVELS):
        if not isinstance(node, dict):
            return {}
        rest = {key: part for key, part in node.items() if key not in ("$ref", "anyOf", "oneOf")}
        branches = node.get("anyOf") or node.get("oneOf")
        if "$ref" in node:
            definitions = root.get("$defs")
            name = str(node["$ref"]).rpartition("/")[2]
            inner = definitions.get(name) if isinstance(definitions, dict) else None
        elif isinstance(branches, list):
            inner = next((branch for branch in branches if branch != {"type": "null"}), None)
        else:
            break
        node = {**inner, **rest} if isinstance(inner, dict) else rest
    schema = dict(node) if isinstance(node, dict) else {}
    if isinstance(kinds := schema.get("type"), list):
        schema["type"] = next((kind for kind in kinds if kind != "null"), None)
    if "const" in schema:
        schema["enum"] = [schema["const"]]
    if not isinstance(schema.get("enum"), list):
        schema.pop("enum", None)
    return schema


def fields(schema: Json, root: Json) -> dict[str, tuple[Json, bool]]:
    """Each property, and whether it is required. Every OpenEnv action has `metadata`."""
    properties, required = schema.get("properties"), schema.get("required")
    needed = {n for n in required if isinstance(n, str)} if isinstance(required, list) else set()
    return {
        name: (resolved(part, root), name in needed)
        for name, part in (properties.items() if isinstance(properties, dict) else ())
        if name != "metadata" or schema is not root
    }


def like(example: object) -> Json:
    """A schema for values of the same shape."""
    if isinstance(example, dict):
        properties = {name: like(part) for name, part in example.items() if part is not None}
        return {"type": "object", "properties": properties}
    return {"type": _TYPES[type(example)]} if type(example) in _TYPES else {}


def bounds(schema: Json) -> tuple[float | None, float | None]:
    low, high = number(schema.get("minimum")), number(schema.get("maximum"))
    if schema.get("type") == "integer":
        above, below = (number(schema.get(f"exclusive{end}")) for end in ("Minimum", "Maximum"))
        low, high = low if above is None else above + 1, high if below is None else below - 1
    return low, high


def any_value(schema: Json, root: Json, chance: random.Random) -> object:
    """A random value that fits, as far as types, choices and bounds go."""
    return _drawn(schema, root, chance, 0, count())


def _drawn(
    schema: Json, root: Json, chance: random.Random, level: int, so_far: Iterator[int]
) -> object:
    may_nest = next(so_far) < _MOST_DRAWN and level < _MOST_LEVELS
    if schema.get("enum"):
        return chance.choice(schema["enum"])
    if SAMPLE in schema:
        return schema[SAMPLE]
    low, high = bounds(schema)
    low = low if low is not None else 0 if high is None else high - 10
    high = max(low + 10 if high is None else high, low)
    match schema.get("type"):
        case "boolean":
            return chance.random() < 0.5
        case "integer":
            return chance.randint(int(low), int(high))
        case "number":
            return round(chance.uniform(low, high), 3)
        case "array" if may_nest:
            return [_drawn(resolved(schema.get("items"), root), root, chance, level + 1, so_far)]
        case "object" if may_nest:
            return {
                name: _drawn(part, root, chance, level + 1, so_far)
                for name, (part, is_required) in fields(schema, root).items()
                if is_required or chance.random() < 0.5
            }
    return chance.choice(_WORDS)
