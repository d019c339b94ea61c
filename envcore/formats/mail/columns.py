"""Which column of a table, or key of an object, holds which field of an email."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.inbox.models import LABELS, RECORD_KINDS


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

PICKABLE = ("email_text", "subject", "sender", "email_id", *LABELS)

Picks = Mapping[str, str]
"""The user's choice of column for some fields. An empty name means none."""


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


_BARE_NAMES = {field: [bare(name) for name in names] for field, names in _NAMES.items()}
_KNOWN = {name for names in _BARE_NAMES.values() for name in names} | {"email"}


class ColumnMatcher:
    def __init__(self, picks: Picks) -> None:
        self._picks = {_field_named(field): column for field, column in picks.items()}
        self._known = _KNOWN | {bare(column) for column in picks.values() if column}

    def recognises(self, cell: str) -> bool:
        return len(cell) < 200 and bare(cell) in self._known

    def missing_picks(self, columns: Iterable[str]) -> list[str]:
        present = {bare(column) for column in columns}
        return [pick for pick in self._picks.values() if pick and bare(pick) not in present]

    def match(self, columns: Iterable[str]) -> dict[str, str]:
        """The column for each field that has one."""
        free = {bare(column): column for column in columns}
        found = {
            field: free[bare(pick)]
            for field, pick in self._picks.items()
            if pick and bare(pick) in free
        }
        for column in found.values():
            free.pop(bare(column), None)
        for field, names in _BARE_NAMES.items():
            name = next((name for name in names if name in free), None)
            if name and field not in self._picks:
                found[field] = free.pop(name)
        # A column called "email" is the text if nothing else is, and otherwise the address.
        field = "sender" if "email_text" in found else "email_text"
        if "email" in free and field not in found and field not in self._picks:
            found[field] = free["email"]
        return found


def _field_named(name: str) -> str:
    for field, names in _BARE_NAMES.items():
        if bare(name) in names:
            return field
    raise InvalidInputError(f"{quoted(name)} is not a field. Choose from {', '.join(PICKABLE)}.")
