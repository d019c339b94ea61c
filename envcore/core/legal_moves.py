"""The moves that an observation lists as legal, as the fields of an action."""

import re

from envcore.core import json_schema
from envcore.core.data import Json
from envcore.core.episode import Episode

_LIST = re.compile(
    r"(legal|valid|available|allowed|admissible|possible)_?(actions|moves|commands|columns)"
)
_MASKS = ("action_mask", "actionmask", "legal_mask")
_LIKELY_FIELD = re.compile(r"action|move|command|col|pos|cell|index")
_KINDS = {
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    str: ("string",),
    list: ("array",),
}


def is_refusal(observation: Json) -> bool:
    """Whether it says only that the action was turned down."""
    return set(observation) == {"error"}


def standing_observation(episode: Episode, count: int | None = None) -> int:
    """After how many of the first `count` steps it came.

    An action that a server refused changed nothing.
    """
    unrefused = (
        s.index + 1 for s in reversed(episode.steps[:count]) if not is_refusal(s.observation)
    )
    return next(unrefused, 0)


def is_listing(name: str) -> bool:
    return bool(_LIST.fullmatch(name.lower()))


def listed_in(observation: Json) -> list[object]:
    inner = (part for part in observation.values() if isinstance(part, dict))
    for fields in (observation, *inner):
        for name, given in fields.items():
            if isinstance(given, list) and is_listing(name):
                return given
            if isinstance(given, list) and name.lower() in _MASKS:
                return [position for position, is_legal in enumerate(given) if is_legal]
    return []


def as_fields(moves: list[object], schema: Json) -> list[Json]:
    """None at all, unless every one of them fits the action's schema."""
    fields = json_schema.fields(schema, schema)
    filled = [_as_fields(move, fields) for move in moves]
    return filled if all(filled) else []


def _as_fields(move: object, fields: dict[str, tuple[Json, bool]]) -> Json:
    if isinstance(move, dict) and (not fields or move.keys() & fields.keys()):
        return {name: part for name, part in move.items() if name in fields or not fields}
    fitting = [name for name, (schema, _) in fields.items() if _fits(move, schema)]
    if fitting:

        def likelihood(name: str) -> tuple[bool, bool, bool]:
            return (
                "enum" in fields[name][0],
                bool(_LIKELY_FIELD.search(name.lower())),
                fields[name][1],
            )

        return {max(fitting, key=likelihood): move}
    # Such as [row, column].
    required = [name for name, (_, is_required) in fields.items() if is_required]
    if isinstance(move, list) and len(move) == len(required):
        spread = dict(zip(required, move, strict=True))
        return spread if all(_fits(spread[name], fields[name][0]) for name in required) else {}
    return {}


def _fits(value: object, schema: Json) -> bool:
    if "enum" in schema:
        return value in schema["enum"]
    return schema.get("type") in (None, *_KINDS.get(type(value), ("object",)))
