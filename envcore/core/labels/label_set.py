"""A label set: the fields that items are labelled with, and the values that each may take.

A value that is renamed or merged keeps its earlier names. Stored labels are never rewritten:
they are read through the set, so none is lost and a published version stays as it was.
"""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Annotated, Self
from unicodedata import normalize

from pydantic import AfterValidator, Field, model_validator
from pydantic_core import to_json

from envcore.core.data import Frozen, Json, parse_json, quoted, storable, validated
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.rules import rounded

MAX_FIELDS = 12
MAX_VALUES = 1000
MAX_VALUE_LENGTH = 120
MAX_DESCRIPTION_LENGTH = 2000
MAX_EXAMPLES = 5
MAX_GUIDELINES_LENGTH = 20_000
SHORT = 12
"""A field with more values than this is too long to list in a sentence or draw as a matrix."""

_INNER_HYPHEN = re.compile(r"(?<=\w) ?- ?(?=\w)")
# A field is a key beside these in actions, emails, label files and exports.
_RESERVED = frozenset({
    "email_id", "subject", "sender", "sender_name", "email_text", "attachments", "difficulty",
    "split", "customers", "orders", "payments", "tickets", "tool", "rationale",
    "use_tool", "tool_input", "open", "wait", "metadata", "step", "episode_id", "clamp", "sparse",
    "annotator", "ambiguous", "note", "gold_version", "settled_by", "settled_at", "decided_by",
    "decision_note", "annotators", "given_by", "labels", "self",
})  # fmt: skip


@lru_cache(maxsize=16_384)
def folded(name: str) -> str:
    """Names that differ only in case, padding, or an underscore for a space fold to the same."""
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").split())


def spoken(name: str) -> str:
    return name.replace("_", " ")


def value_name(typed: str) -> str:
    name = " ".join(storable(typed).split())
    if not folded(name) or len(name) > MAX_VALUE_LENGTH:
        raise InvalidInputError(
            f"A value has 1 to {MAX_VALUE_LENGTH} characters, so {quoted(typed)} cannot be one."
        )
    return name


def field_name(typed: str) -> str:
    """It becomes the name of a tool's argument, which providers limit to these characters."""
    name = "_".join(typed.replace("-", " ").split())
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", name):
        raise InvalidInputError(
            f"{quoted(typed)} cannot name a field. Use a letter, then up to 39 letters, digits "
            "or underscores."
        )
    if name.lower() in _RESERVED:
        raise InvalidInputError(
            f"{quoted(name)} has another meaning here, so it cannot name a field. "
            f"Try ticket_{name.lower()}."
        )
    return name


Text = Annotated[str, AfterValidator(lambda text: storable(text).strip())]
Description = Annotated[Text, Field(max_length=MAX_DESCRIPTION_LENGTH)]
ValueName = Annotated[str, AfterValidator(value_name)]


class LabelValue(Frozen):
    name: ValueName
    description: Description = ""
    examples: tuple[Description, ...] = Field(default=(), max_length=MAX_EXAMPLES)
    formerly: tuple[ValueName, ...] = ()
    """Its earlier names, and those of the values that were merged into it."""


class LabelField(Frozen):
    name: Annotated[str, AfterValidator(field_name)]
    description: Description = ""
    ordered: bool = False
    """Whether the values run from lowest to highest."""
    weight: float = Field(default=1.0, ge=0.001, le=1000)
    column: Description = ""
    """The column that an import reads it from, where that has another name."""
    values: tuple[LabelValue, ...]

    @model_validator(mode="after")
    def _has_distinct_values(self) -> Self:
        if not 0 < len(self.values) <= MAX_VALUES:
            raise ValueError(
                f"{self.name} has {len(self.values):,} values, and a field has 1 to {MAX_VALUES:,}"
            )
        spellings = (name for value in self.values for name in (value.name, *value.formerly))
        _require_distinct(spellings, f"a value of {self.name}")
        if self.name == "type" and {"call_tool", "list_tools"} & set(self.names):
            raise ValueError("An action with that type is a tool call. Name the field ticket_type")
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(value.name for value in self.values)

    @property
    def is_long(self) -> bool:
        return len(self.values) > SHORT

    @cached_property
    def _by_spelling(self) -> dict[str, LabelValue]:
        return {folded(n): value for value in self.values for n in (value.name, *value.formerly)}

    def find(self, typed: str) -> LabelValue | None:
        """By any spelling of its name or of an earlier one."""
        return self._by_spelling.get(folded(typed))

    def value(self, typed: object) -> LabelValue:
        """What an answer means. A number or a boolean stands for its text."""
        text = str(typed) if isinstance(typed, str | int | float) else ""
        if found := self.find(text) or self.find(_INNER_HYPHEN.sub(" ", text)):
            return found
        if self.is_long:
            wanted, advice = self.in_words(), self._nearest(text)
        else:
            *others, last = map(repr, self.names)
            wanted, advice = f"{', '.join(others)} or {last}" if others else last, ""
        raise InvalidInputError(f"{self.name} should be {wanted}, not {quoted(typed)}.{advice}")

    def in_words(self) -> str:
        if self.is_long:
            return f"one of its {len(self.values):,} values, such as {self.names[0]}"
        return f"one of {', '.join(self.names)}"

    def _nearest(self, text: str) -> str:
        near = difflib.get_close_matches(folded(text[:MAX_VALUE_LENGTH]), self._by_spelling)
        names = ", ".join(dict.fromkeys(self._by_spelling[name].name for name in near))
        return f" The nearest: {names}." if names else ""


class LabelSet(Frozen):
    guidelines: Annotated[Text, Field(max_length=MAX_GUIDELINES_LENGTH)] = ""
    fields: tuple[LabelField, ...]

    @model_validator(mode="after")
    def _has_distinct_fields(self) -> Self:
        if not 0 < len(self.fields) <= MAX_FIELDS:
            raise ValueError(f"A label set has 1 to {MAX_FIELDS} fields, not {len(self.fields):,}")
        _require_distinct(self.names, "a field")
        return self

    @staticmethod
    def of(stored: Json) -> "LabelSet":
        """Each step and each query meets the same few again, so they are checked once."""
        return _parsed(to_json(stored))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.fields)

    @cached_property
    def choices(self) -> dict[str, tuple[str, ...]]:
        return {field.name: field.names for field in self.fields}

    @cached_property
    def shares(self) -> dict[str, float]:
        """The weights, scaled to add up to 1."""
        sums = [0.0, *accumulate(field.weight for field in self.fields)]
        steps = pairwise(rounded(so_far / sums[-1]) for so_far in sums)
        return {name: rounded(b - a) for name, (a, b) in zip(self.names, steps, strict=True)}

    @cached_property
    def for_players(self) -> Json:
        """Without the examples, which may be items of the collection with their gold."""
        hidden: Json = {"column": True, "values": {"__all__": {"examples"}}}
        return self.model_dump(
            mode="json", exclude_defaults=True, exclude={"fields": {"__all__": hidden}}
        )

    def summary(self) -> str:
        sizes = (
            f"{f.name} ({len(f.values):,} value{'s' * (len(f.values) > 1)})" for f in self.fields
        )
        return f"Labels: {', '.join(sizes)}."

    @cached_property
    def _by_spelling(self) -> dict[str, LabelField]:
        return {folded(field.name): field for field in self.fields}

    def find(self, typed: str) -> LabelField | None:
        return self._by_spelling.get(folded(typed))

    def field(self, typed: str) -> LabelField:
        if found := self.find(typed):
            return found
        known = ", ".join(self.names)
        raise InvalidInputError(f"{quoted(typed)} is not a field. Choose from {known}.")

    def current(self, answers: Mapping[str, object]) -> Json:
        """Stored answers under today's names. Anything else is left as it is."""
        renamed = dict(answers)
        for field in self.fields:
            if isinstance(given := answers.get(field.name), str) and (value := field.find(given)):
                renamed[field.name] = value.name
        return renamed


@lru_cache(maxsize=32)
def _parsed(text: bytes) -> LabelSet:
    return validated(LabelSet, parse_json(text))


def _require_distinct(names: Iterable[str], what: str) -> None:
    seen: set[str] = set()
    for name in names:
        if folded(name) in seen:
            raise ValueError(f"{quoted(name)} is already the name, or an earlier name, of {what}")
        seen.add(folded(name))
