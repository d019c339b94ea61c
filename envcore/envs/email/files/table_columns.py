"""The columns of one table: which were read, and which of the rest look like labels."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_edits import listed
from envcore.core.labels.label_set import MAX_VALUE_LENGTH, MAX_VALUES, field_name, folded
from envcore.envs.email.models import LABELS
from envcore.formats.inputs.sources import Source
from envcore.formats.inputs.tables import cell_text

_LABEL_WORDS = frozenset({
    "category", "class", "classification", "department", "intent", "issue", "kind", "label",
    "priority", "queue", "reason", "sentiment", "severity", "subcategory", "tag", "target", "team",
    "topic", "type", "urgency",
})  # fmt: skip
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DATE_OR_ADDRESS = re.compile(r"\d+[-/.]\d+[-/.]\d+|\d:\d\d|\S@\S")


@dataclass
class TableColumns:
    source: Source
    names: dict[str, None] = field(default_factory=dict)
    matched: dict[str, str] = field(default_factory=dict)
    refusal: str = ""
    """Why it was not read, if a picked column is missing."""
    _unread: dict[str, Counter[str] | None] = field(default_factory=dict)
    """The values of each column that has any, or None once they cannot be labels."""
    _fit: Counter[str] = field(default_factory=Counter)
    """For each built-in label's column, its cells with one of our values, less those without."""

    @property
    def holds_mail(self) -> bool:
        return "email_text" in self.matched

    def note(self, row: Json, matched: Mapping[str, str]) -> None:
        for name in LABELS.keys() & matched.keys():
            if text := folded(cell_text(row[matched[name]])[:MAX_VALUE_LENGTH]):
                self._fit[name] += 1 if text.replace(" ", "_") in LABELS[name] else -1
        for column, cell in row.items():
            if column in matched.values() or cell == [] or not (text := cell_text(cell).strip()):
                continue
            if (values := self._unread.setdefault(column, Counter())) is None:
                continue
            values[folded(text[: MAX_VALUE_LENGTH + 1])] += 1
            is_label = len(text) <= MAX_VALUE_LENGTH and not isinstance(cell, list | dict)
            if not is_label or len(values) > MAX_VALUES or _DATE_OR_ADDRESS.search(text):
                self._unread[column] = None

    def like_labels(self) -> list[str]:
        """The unread columns that are named like labels, or repeat a few short values."""
        return [
            column
            for column, values in self._unread.items()
            if values and (_is_named_like_labels(column) or 1 < len(values) <= values.total() / 2)
        ]

    def own_label_columns(self) -> list[str]:
        """A first guess at those with a team's own labels. None if the built-in ones will do."""
        named = list(filter(_is_named_like_labels, self.like_labels()))
        if self._fit["category"] > 0 or not (named or min(self._fit.values(), default=0) < 0):
            return []
        return [*(self.matched[name] for name in LABELS if name in self._fit), *named]

    def warnings(self) -> Iterator[Problem]:
        if not self.holds_mail:
            return
        like_labels = dict.fromkeys(self.like_labels())
        for column in like_labels:
            yield Problem(
                "", f"The column {column!r} looks like labels, and was left out. {keeping(column)}"
            )
        if others := [column for column in self._unread if column not in like_labels]:
            yield Problem("", f"Columns that were left out: {listed(others)}.")


def _is_named_like_labels(column: str) -> bool:
    words = {word.lower() for word in _WORD.findall(column)}
    return bool(words & _LABEL_WORDS or {word.removesuffix("s") for word in words} & _LABEL_WORDS)


def field_for(column: str) -> str:
    """A name for the field that a column would become."""
    name = "_".join(re.findall(r"[^\W_]+", column.lower()))
    try:
        return field_name(name[:40])
    except InvalidInputError:
        return f"ticket_{name}"[:40]


def keeping(column: str) -> str:
    argument = shlex.quote(f"{field_for(column)}={column}")
    return f"To keep its values, pick it as a label (on the command line, --label {argument})."
