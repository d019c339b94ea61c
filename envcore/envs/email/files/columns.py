"""Which column of a table, or key of an object, holds which field of an email."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelSet, field_name
from envcore.envs.email.models import LABELS, RECORD_KINDS


def _gold(*names: str) -> list[str]:
    forms = ("gold {}", "{} gold", "target {}", "true {}", "labels {}", "{} label", "{}")
    return [form.format(name) for name in names for form in forms]


WHOLE_MESSAGE_NAMES = (
    "raw message", "raw email", "raw mail", "raw mime", "message source", "rfc822", "mime message",
    "raw", "eml", "mime",
)  # fmt: skip

# Where a file has several names for one field, the earliest here wins.
_NAMES = {
    "email_text": [
        "email text", "body", "email body", "message body", "body text", "text", "message text",
        "message", "content", "consumer complaint narrative", "narrative", "ticket description",
        "description", "complaint", *WHOLE_MESSAGE_NAMES,
    ],
    "subject": ["subject", "email subject", "subject line", "ticket subject", "title"],
    "sender": [
        "sender", "from", "sender email", "sender address", "from address", "from email",
        "customer email", "email address",
    ],
    "email_id": ["email id", "id", "message id", "ticket id", "complaint id"],
    "category": [*_gold("category"), "label"],
    "priority": _gold("priority", "urgency"),
    "department": _gold("department", "dept"),
    "action": _gold("action"),
    "sender_name": ["sender name", "from name", "customer name"],
    "tool": _gold("tool"),
    "rationale": _gold("rationale"),
    **{field: [field] for field in ("difficulty", "split", "attachments", *RECORD_KINDS)},
}  # fmt: skip

MESSAGE_FIELDS = ("email_text", "subject", "sender", "email_id")
PICKABLE = (*MESSAGE_FIELDS, *LABELS)

Picks = Mapping[str, str]
"""The user's choice of column for some fields. An empty name means none."""


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


_BARE_NAMES = {field: [bare(name) for name in names] for field, names in _NAMES.items()}
_KNOWN = {name for names in _BARE_NAMES.values() for name in names} | {"email"}
_BUILT_IN_ONLY = (*LABELS, "tool")
_WITH_OWN_LABELS = {f: names for f, names in _BARE_NAMES.items() if f not in _BUILT_IN_ONLY}
_NEVER_LABELS = {name for names in _WITH_OWN_LABELS.values() for name in names}


class ColumnMatcher:
    """With `labels` or a `label_set`, their fields take the place of the built-in labels."""

    def __init__(
        self, picks: Picks, labels: Picks | None = None, label_set: LabelSet | None = None
    ) -> None:
        self._picks = {_field_named(field): column for field, column in picks.items()}
        self.label_picks = _label_picks(labels or {}, label_set)
        own_names = _own_names(label_set) if label_set else {}
        self.own_fields = tuple(own_names | self.label_picks)
        self._names = own_names | _WITH_OWN_LABELS if self.own_fields else _BARE_NAMES
        if self.own_fields:
            _require_no_built_in(self._picks)
        self._all_picks = self._picks | self.label_picks
        self._known = _KNOWN.union(*own_names.values(), map(bare, self._all_picks.values())) - {""}

    def recognises(self, cell: str) -> bool:
        return len(cell) < 200 and bare(cell) in self._known

    def missing_picks(self, columns: Iterable[str]) -> list[str]:
        return missing(self._picks, columns)

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """The column for each field that has one."""
        free = {bare(column): column for column in columns}
        found = {
            field: free[bare(pick)]
            for field, pick in self._all_picks.items()
            if pick and bare(pick) in free
        }
        for column in found.values():
            free.pop(bare(column), None)
        for field, names in self._names.items():
            name = next((name for name in names if name in free), None)
            if name and field not in self._all_picks:
                found[field] = free.pop(name)
        # A column called "email" is the text if nothing else is, and otherwise the address.
        field = "sender" if "email_text" in found else "email_text"
        if "email" in free and field not in found and field not in self._picks:
            found[field] = free["email"]
        return found


def missing(picks: Picks, columns: Iterable[str]) -> list[str]:
    present = {bare(column) for column in columns}
    return [pick for pick in picks.values() if pick and bare(pick) not in present]


def no_column(name: str, columns: Iterable[str]) -> str:
    return f"It has no column {name!r}, only: {', '.join(columns)[:1000]}."


def _own_names(label_set: LabelSet) -> dict[str, list[str]]:
    return {
        field.name: [name for name in map(bare, _gold(field.name)) if name not in _NEVER_LABELS]
        + [bare(field.column)] * bool(field.column)
        for field in label_set.fields
    }


def _label_picks(labels: Picks, label_set: LabelSet | None) -> dict[str, str]:
    """Under the names that the fields have in the set, or will have."""
    picks = {}
    for typed, column in labels.items():
        name = field_name(typed)
        known = label_set.find(name) if label_set else None
        if known or column:
            picks[known.name if known else name] = column
        else:
            raise InvalidInputError(f"Name the column that holds {name}, as in {name}=Type.")
    return picks


def _require_no_built_in(picks: Picks) -> None:
    for field, column in picks.items():
        if column and field in _BUILT_IN_ONLY:
            raise InvalidInputError(
                f"{field} is a built-in label, and this collection has labels of its own. "
                f"Give the column {quoted(column)} with --label instead of --column."
            )


def _field_named(name: str) -> str:
    for field, names in _BARE_NAMES.items():
        if bare(name) in names:
            return field
    raise InvalidInputError(f"{quoted(name)} is not a field. Choose from {', '.join(PICKABLE)}.")
