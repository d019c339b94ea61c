"""Plain JSON data: checking what comes from outside, and hashing it."""

import hashlib
import json
import math
import re
from _json import encode_basestring_ascii, make_encoder
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from envcore.core.errors import InvalidInputError, TooLargeError

Json = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)
Value = TypeVar("Value")

MAX_NESTING = 32
# Half an emoji cannot be encoded as UTF-8, and PostgreSQL cannot store NUL.
_UNSTORABLE = re.compile("[\ud800-\udfff\x00]")
# What json.dumps makes anew at each call, for sorted keys and no spaces.
_CANONICAL = make_encoder(
    None, json.JSONEncoder().default, encode_basestring_ascii, None, ":", ",", True, False, True
)
_set = object.__setattr__


class remembered(cached_property[Value]):  # noqa: N801
    """A cached property without Python 3.11's lock, which all objects of a class would share."""

    def __get__(self, instance: Any, owner: type | None = None) -> Value:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self.attrname] = self.func(instance)
        return value


class Frozen(BaseModel):
    """An immutable record that refuses fields it does not know."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, ignored_types=(remembered,)
    )

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Twice as quick as pydantic's, and without what a cached property has worked out."""
        if deep or self.__pydantic_extra__ is not None:
            return super().model_copy(update=update, deep=deep)
        kind, values, update = type(self), vars(self), update or {}
        if len(values) > len(fields := kind.__pydantic_fields__):
            values = {name: values[name] for name in fields}
        copy = kind.__new__(kind)
        _set(copy, "__dict__", {**values, **update})
        _set(copy, "__pydantic_fields_set__", self.__pydantic_fields_set__.union(update))
        _set(copy, "__pydantic_extra__", None)
        _set(copy, "__pydantic_private__", self.__pydantic_private__)
        return copy


def content_hash(value: object) -> str:
    return hashlib.sha256("".join(_CANONICAL(value, 0)).encode()).hexdigest()


def storable(text: str) -> str:
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


def plain(value: Any, depth: int = 0, convert: Callable[[Any], Any] | None = None) -> Any:
    """A copy of `value` that can be stored, sent and shown as JSON.

    What is not JSON is refused, or else given to `convert`.
    """
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if depth >= MAX_NESTING:
        raise TooLargeError(f"The data is nested more than {MAX_NESTING} levels deep.")
    # Asking for a Mapping alone is much slower.
    if isinstance(value, (dict, Mapping)):
        return {storable(str(key)): plain(item, depth + 1, convert) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1, convert) for item in value]
    if convert:
        return plain(convert(value), depth + 1, convert)
    raise InvalidInputError(f"{quoted(value)} is not a JSON value.")


def nearest_json(value: Any) -> Any:
    """For `plain`, on other people's data. NaN and infinity become missing values."""
    if isinstance(value, float):
        return None
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump()
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.value if isinstance(value, Enum) else str(value)


def object_or_empty(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def objects_or_empty(value: object) -> list[Json]:
    """Of a list, in which an item that is no object becomes an empty one."""
    return list(map(object_or_empty, value)) if isinstance(value, list) else []


def text_or_json(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise TooLargeError(f"The data is nested more than {MAX_NESTING} levels deep.") from None
    except ValueError as error:
        raise InvalidInputError(f"Not valid JSON: {error}.") from None


def quoted(value: object, limit: int = 60) -> str:
    """A value as an error message shows it."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def validated(model: type[Model], value: object, beside: Sequence[str] = ()) -> Model:
    """Build `model`, or raise one message that names each field at fault.

    `beside` are further known fields, which the caller has taken out.
    """
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = [problem_in_words(detail) for detail in error.errors()[:5]]
        if any(d["type"] == "extra_forbidden" and len(d["loc"]) == 1 for d in error.errors()):
            known = ", ".join((*beside, *model.model_fields))
            problems.append(f"Known fields: {known or 'none'}.")
        raise InvalidInputError(" ".join(dict.fromkeys(problems))) from None


def problem_in_words(detail: Mapping[str, Any]) -> str:
    field = ".".join(str(part)[:60] for part in detail["loc"])
    if detail["type"] == "extra_forbidden":
        return f"{field} is not a known field."
    if detail["type"] == "missing":
        return f"{field} is required."
    if detail["type"] == "value_error":
        message = str(detail["ctx"]["error"]).removesuffix(".")
    elif detail["type"] in ("model_type", "dict_type"):
        message = f"Input should be an object, not {quoted(detail['input'])}"
    else:
        message = f"{detail['msg']}, not {quoted(detail['input'])}"
    return f"{field}: {message}." if field else f"{message}."
