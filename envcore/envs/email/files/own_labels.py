"""A collection's own labels as files give them: in a label file, and in the cells of tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from envcore.core.contract.files import Item
from envcore.core.data import Json, content_hash, quoted, storable
from envcore.core.errors import InvalidInputError
from envcore.core.labels import label_edits
from envcore.core.labels.label_file import read_label_set
from envcore.core.labels.label_set import (
    MAX_VALUES,
    LabelField,
    LabelSet,
    LabelValue,
    folded,
    value_name,
)
from envcore.envs.email.files.columns import bare
from envcore.envs.email.models import as_example
from envcore.formats.inputs.sources import MEGABYTE, Source
from envcore.formats.inputs.tables import cell_text

LABEL_FILES = (".yaml", ".yml")
MAX_LABEL_FILE_BYTES = 2 * MEGABYTE
# What programs write for an empty cell. None and NA are often real values.
_BLANKS = ("", "n/a", "#n/a", "nan", "null")
_EXAMPLES = 3
# With fewer rows than this, examples would give away much of a value's gold.
_ROWS_FOR_EXAMPLES = 10


def label_set_in(source: Source) -> LabelSet:
    with _naming(source.name), source.open() as stream:
        source.require_at_most(MAX_LABEL_FILE_BYTES)
        return read_label_set(stream.read())


def label_in(cell: object, name: str, label_set: LabelSet | None) -> str | None:
    """The value as the set spells it, or else as the cell does. None for a blank."""
    if isinstance(cell, list | dict):
        raise InvalidInputError(f"Its {name} is a list or an object, and a label is one value.")
    text = " ".join(storable(cell_text(cell).replace("\0", "")).split())
    # Our CSV exports guard a value such as -1 against spreadsheets.
    text = re.sub(r"^'(?=[-+=@])", "", text)
    if label_set and (known := label_set.find(name)):
        # pandas writes 3 as 3.0 in a column that has blanks.
        spellings = (text, re.sub(r"^(-?\d+)\.0$", r"\1", text))
        if value := next(filter(None, map(known.find, spellings)), None):
            return value.name
    return None if folded(text) in _BLANKS else text


@dataclass
class _Found:
    """One value, under all its spellings."""

    first_place: str
    spellings: Counter[str] = field(default_factory=Counter)
    train_rows: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)

    def as_value(self) -> LabelValue:
        shown = self.examples if self.train_rows >= _ROWS_FOR_EXAMPLES else []
        name = self.spellings.most_common(1)[0][0]
        return LabelValue(name=name, examples=tuple(example for _, example in shown))


class FoundValues:
    """The values in the rows of an import, gathered before anything is stored."""

    def __init__(self) -> None:
        self._fields: defaultdict[str, dict[str, _Found]] = defaultdict(dict)

    def note(self, item: Item, place: str) -> None:
        for name, text in (item.gold or {}).items():
            if name == "rationale":
                continue
            values = self._fields[name]
            if folded(text) not in values:
                with _naming(f"{place}, as {name}"):
                    values[folded(value_name(text))] = _Found(place)
                    _require_within_limit(len(values))
            found = values[folded(text)]
            found.spellings[text] += 1
            if item.split == "train":
                found.train_rows += 1
                # By hash, so that they come from all over the file, in whatever order it is.
                example = (content_hash(text := as_example(item.content)), text)
                found.examples = sorted({*found.examples, example})[:_EXAMPLES]

    def require_all_in(self, label_set: LabelSet, file: str) -> None:
        for known in label_set.fields:
            if new := self._new_to(known):
                raise InvalidInputError(
                    f"{known.name} in {file} does not have {self._described(new)}. "
                    "Add each to the file, or list it under `formerly` of the value that it means."
                )

    def added_to(self, label_set: LabelSet | None, columns: Mapping[str, str]) -> LabelSet:
        """`columns` are those that the user picked, which later imports then find by themselves."""
        for name in dict.fromkeys([*(label_set.names if label_set else ()), *columns]):
            if label_set is None or label_set.find(name) is None:
                label_set = self._with_field(label_set, name, columns[name])
            known = label_set.field(name)
            changes: Json = {"values": self._values_of(known)}
            if column := columns.get(name):
                changes["column"] = "" if bare(column) == bare(name) else column
            label_set = label_edits.with_field_changed(label_set, name, **changes)
        if label_set is None:
            raise InvalidInputError("The collection was deleted meanwhile. Import again.")
        return label_set

    def _with_field(self, label_set: LabelSet | None, name: str, column: str) -> LabelSet:
        if not self._fields[name]:
            raise InvalidInputError(f"The column {quoted(column)} gives {name} no values.")
        names = [found.as_value().name for found in self._fields[name].values()]
        return label_edits.with_field(label_set, name, sorted(names, key=_naturally))

    def _values_of(self, known: LabelField) -> list[LabelValue]:
        new = self._new_to(known)
        if new and known.ordered:
            raise InvalidInputError(
                f"{known.name} is ordered, and has no place for {self._described(new)}. "
                "Add each to the label set where it belongs, and import again."
            )
        with _naming(f"With the values that {known.name} has"):
            _require_within_limit(len(known.values) + len(new))
        values = []
        for value in known.values:
            found = self._fields[known.name].get(folded(value.name))
            examples = value.examples or (found.as_value().examples if found else ())
            values.append(value.model_copy(update={"examples": examples}))
        return values + sorted(
            (found.as_value() for found in new), key=lambda v: _naturally(v.name)
        )

    def _new_to(self, known: LabelField) -> list[_Found]:
        return [found for text, found in self._fields[known.name].items() if not known.find(text)]

    @staticmethod
    def _described(values: list[_Found]) -> str:
        names = label_edits.listed([found.as_value().name for found in values])
        return f"{names} (first in {values[0].first_place})"


def _require_within_limit(count: int) -> None:
    if count > MAX_VALUES:
        raise InvalidInputError(
            f"That is more than the {MAX_VALUES:,} values that a field may have."
        )


def _naturally(name: str) -> list[str]:
    """P2 before P10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", folded(name))]


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, OSError) as error:
        raise InvalidInputError(f"{storable(place)}: {error}") from None
