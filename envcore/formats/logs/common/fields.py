"""Values from a log, which may be of any type or missing."""

import json
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from envcore.core.data import Json, object_or_empty, plain
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.given import number
from envcore.formats.inputs.json_limits import parse_item

_TOKEN_NAMES = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens"}


def moment(value: object) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, float) and value:
            return datetime.fromtimestamp(value, UTC)
        found = datetime.fromisoformat(str(value))
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    return None


def written(value: object) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def decoded(value: Any) -> Any:
    """JSON that was written as a string, even twice over. Other text stays as it is."""
    found = value
    with suppress(InvalidInputError):
        while isinstance(found, str) and found.lstrip()[:1] in ("{", "[", '"'):
            found = plain(parse_item(found))
    return found if isinstance(found, dict | list) else value


def object_in(fields: Json, *path: str) -> Json:
    for name in path:
        fields = object_or_empty(fields.get(name))
    return fields


def objects_in(fields: Json, name: str) -> list[Json]:
    values = decoded(fields.get(name)) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise InvalidInputError(f"Its {name} should be a list of objects.")
    return values


def first_in(fields: Json, *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def others_in(fields: Json, known: Collection[str] = ()) -> Json:
    """What has no place of its own in an episode, and is not empty."""
    rest = {name: value for name, value in fields.items() if name not in known}
    return {name: value for name, value in rest.items() if value not in (None, {}, [], "")}


def usage_of(metrics: Json) -> Json | None:
    counts = {ours: number(first_in(metrics, ours, other)) for ours, other in _TOKEN_NAMES.items()}
    return {name: int(count) for name, count in counts.items() if count is not None} or None


def error_in(value: object) -> str | None:
    """Text, or an object with a message."""
    if isinstance(value, dict):
        value = first_in(value, "message", "error_chain_repr", "error", "type") or value
    return written(value) if value else None
