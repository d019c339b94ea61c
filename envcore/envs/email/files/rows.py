"""From a row's or a message's raw fields to a checked email."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from envcore.core.contract.files import Item, Problem, ReadItem
from envcore.core.data import Json, plain, quoted, storable, validated
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.core.labels.label_set import LabelSet
from envcore.core.scenario import SPLITS, Split, normalised
from envcore.envs.email.files.cells import with_message_read
from envcore.envs.email.files.columns import ColumnMatcher
from envcore.envs.email.files.eml import derived_id
from envcore.envs.email.files.html_text import long_text
from envcore.envs.email.files.own_labels import label_in
from envcore.envs.email.files.table_columns import keeping
from envcore.envs.email.models import (
    GOLD_FIELDS,
    LABELS,
    MAX_TEXT_LENGTH,
    RECORD_KINDS,
    TOOLS,
    Email,
)
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.tables import cell_text

_CHOICES = {**LABELS, "tool": TOOLS, "difficulty": ("easy", "medium", "hard"), "split": SPLITS}
_SYNONYMS = {"val": "validation", "valid": "validation", "dev": "validation"}
_BLANKS = {"", "n/a", "#n/a", "na", "nan", "none", "null"}
# Not `parseaddr`: tables seldom quote a name such as Doe, Jane.
_NAMED_ADDRESS = re.compile(r"([^<]*)(?:<|\[)(?:mailto:)? ?([^<>\s]+@[^<>\]\s]+) ?[>\]]")
_ONE_LINE = ("subject", "sender", "sender_name", "rationale")


class RowReader:
    """For the rows of one table."""

    def __init__(
        self, matcher: ColumnMatcher, label_set: LabelSet | None, split: Split | None
    ) -> None:
        self._matcher, self._label_set, self._split = matcher, label_set, split
        self._times_seen = Counter[str]()

    def read(self, record: Record, matched: Mapping[str, str]) -> ReadItem | Problem:
        where, raw = record.where, {name: record.fields[column] for name, column in matched.items()}
        warnings = [Problem(where, record.warning)] if record.warning else []
        try:
            labels = self._own_labels(raw, where, warnings)
            raw, of_message = with_message_read(raw, matched["email_text"], where)
            read = to_item(raw, where, self._split, warnings + of_message, matched)
        except InvalidInputError as error:
            return Problem(where, str(error))
        if not self._matcher.own_fields:
            return read
        key = read.item.key
        if not text_of(raw, "email_id").strip():
            # A labelled set may repeat a text, even under another label. Each row counts.
            self._times_seen[key] += 1
            key += f"-{self._times_seen[key]}" * (self._times_seen[key] > 1)
        gold = labels | (read.item.gold or {})
        item = Item(key, read.item.split, read.item.content | {"email_id": key}, gold or None)
        return replace(read, item=item)

    def _own_labels(self, raw: Json, where: str, warnings: list[Problem]) -> Json:
        """Takes them out of `raw`, where one named category would pass for the built-in field."""
        labels = {}
        for name in self._matcher.own_fields:
            is_expected = name in raw or self._matcher.label_picks.get(name)
            if label := label_in(cell := raw.pop(name, None), name, self._label_set):
                labels[name] = label
            elif is_expected:
                reason = f"Its {name} is blank, so it has no such label yet."
                warnings.append(Problem(where, reason, cell_text(cell).strip()))
        return labels


def to_item(
    raw: Json,
    where: str,
    split: Split | None,
    warnings: Sequence[Problem],
    columns: Mapping[str, str] | None = None,
) -> ReadItem:
    email, more = _to_email(raw, where, columns or {})
    if split and "split" in email.model_fields_set and email.split != split:
        more.append(Problem(where, f"It names another split, and was put in {split}.", email.split))
    key = email.email_id
    if split and not text_of(raw, "email_id").strip():
        key = id_in_split(key, split)
    fields = email.model_dump(mode="json", exclude_defaults=True, exclude={"split"})
    gold = {name: fields.pop(name) for name in GOLD_FIELDS if name in fields}
    item = Item(key, split or email.split, fields | {"email_id": key}, gold or None)
    return ReadItem(where, item, [*warnings, *more])


def id_in_split(derived: str, split: Split) -> str:
    """Published sets have some texts in two splits, and a test file should come in whole."""
    return derived if split == "train" else f"{derived}-{split}"


def _to_email(raw: Json, where: str, columns: Mapping[str, str]) -> tuple[Email, list[Problem]]:
    """A label that is not one of ours is left out with a warning, and the email is kept."""
    fields: Json = {name: _one_line(raw, name) for name in _ONE_LINE}
    fields["rationale"] = fields["rationale"] or None
    fields["email_text"] = text_of(raw, "email_text").replace("\r\n", "\n").strip()
    if named := _NAMED_ADDRESS.match(fields["sender"]):
        fields["sender_name"] = fields["sender_name"] or named[1].strip(" \"'")
        fields["sender"] = named[2]
    for name in ("attachments", *RECORD_KINDS):
        if isinstance(raw.get(name), list):
            fields[name] = plain(raw[name])
    if "attachments" in fields:
        fields["attachments"] = [name for name in fields["attachments"] if isinstance(name, str)]

    if not (fields["email_text"] or fields["subject"] or fields.get("attachments")):
        raise InvalidInputError("It has no text.")
    if len(fields["email_text"]) + len(fields["subject"]) > MAX_TEXT_LENGTH:
        raise long_text()
    content = [fields["subject"], fields["sender"], fields["email_text"]]
    fields["email_id"] = text_of(raw, "email_id").strip() or derived_id(content)

    warnings = []
    if not (fields["email_text"] or fields.get("attachments")):
        warnings.append(Problem(where, "It has a subject but no text."))
    for name, choices in _CHOICES.items():
        label = chosen_label(raw, name)
        if label in choices:
            fields[name] = label
        elif label:
            reason = f"The {name} is not one of {', '.join(choices)}, so it was left out."
            if name in LABELS:
                reason += f" {keeping(columns[name])}"
            warnings.append(Problem(where, reason, quoted(raw[name])))
    return validated(Email, fields), warnings


def _one_line(raw: Json, name: str) -> str:
    if len(text := text_of(raw, name)) > MAX_TEXT_LENGTH:
        raise TooLargeError(f"Its {name} is over the limit of {MAX_TEXT_LENGTH:,} characters.")
    return " ".join(text.split())


def chosen_label(raw: Json, name: str) -> str | None:
    """A cell as we spell labels, or None for any way of leaving it blank."""
    label = str(normalised(normalize("NFKC", text_of(raw, name)).strip().rstrip(".")) or "")
    return None if label in _BLANKS else _SYNONYMS.get(label, label)


def text_of(raw: Json, name: str) -> str:
    value = raw.get(name)
    if isinstance(value, dict | list):
        if name in _CHOICES:
            return str(value)
        raise InvalidInputError(f"Its {name} is a list or an object, not text.")
    return storable(cell_text(value).replace("\0", ""))
