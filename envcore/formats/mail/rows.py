"""From a row's or a message's raw fields to a checked email."""

import re
from unicodedata import normalize

from envcore.core.data import Json, plain, quoted, storable, validated
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.core.files import Problem
from envcore.core.scenario import SPLITS, forgiven
from envcore.formats.mail.eml import derived_id
from envcore.formats.tables import cell_text
from envcore.inbox.models import LABELS, MAX_TEXT_LENGTH, RECORD_KINDS, TOOLS, Email

_CHOICES = {**LABELS, "tool": TOOLS, "difficulty": ("easy", "medium", "hard"), "split": SPLITS}
_SYNONYMS = {"val": "validation", "valid": "validation", "dev": "validation"}
_BLANKS = {"", "n/a", "#n/a", "na", "nan", "none", "null"}
# Not `parseaddr`: tables seldom quote a name such as Doe, Jane.
_NAMED_ADDRESS = re.compile(r"([^<]*)(?:<|\[)(?:mailto:)? ?([^<>\s]+@[^<>\]\s]+) ?[>\]]")
_ONE_LINE = ("subject", "sender", "sender_name", "rationale")


def to_email(raw: Json, where: str) -> tuple[Email, list[Problem]]:
    """A label that is not one of ours is left out with a warning, and the email is kept."""
    fields: Json = {name: " ".join(text_of(raw, name).split()) for name in _ONE_LINE}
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
        raise TooLargeError(f"Its text is over the limit of {MAX_TEXT_LENGTH:,} characters.")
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
            warnings.append(Problem(where, reason, quoted(raw[name])))
    return validated(Email, fields), warnings


def chosen_label(raw: Json, name: str) -> str | None:
    """A cell as we spell labels, or None for any way of leaving it blank."""
    label = str(forgiven(normalize("NFKC", text_of(raw, name)).strip().rstrip(".")) or "")
    return None if label in _BLANKS else _SYNONYMS.get(label, label)


def text_of(raw: Json, name: str) -> str:
    value = raw.get(name)
    if isinstance(value, dict | list):
        if name in _CHOICES:
            return str(value)
        raise InvalidInputError(f"Its {name} is a list or an object, not text.")
    return storable(cell_text(value).replace("\0", ""))
