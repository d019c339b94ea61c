"""A whole RFC 822 message in a table's text cell, as public mail corpora have it."""

import email
import re
from binascii import a2b_qp
from email import policy
from email.errors import MessageError

from envcore.core.contract.files import Problem
from envcore.core.data import Json, storable
from envcore.core.errors import InvalidInputError
from envcore.envs.email.files.columns import WHOLE_MESSAGE_NAMES, bare
from envcore.envs.email.files.eml import read_message
from envcore.formats.inputs.tables import cell_text

_HEADER = re.compile(r"([A-Za-z][\w.-]*):", re.ASCII)
_ENVELOPE = re.compile(r"From \S+ .*\d:\d\d.*\n")
_END_OF_HEADERS = re.compile(r"\n[ \t]*\n")
_ASCII = re.compile(r"[\0-\x7f]+")
_WHOLE_MESSAGE_COLUMNS = {bare(name) for name in WHOLE_MESSAGE_NAMES}
# People type and paste the first kind. Only mail programs write the second.
_TYPED = {"from", "to", "cc", "bcc", "reply-to", "subject", "date"}
_MACHINE = {"message-id", "mime-version", "received", "return-path", "content-type", "delivered-to"}
_HEADERS_UNTOUCHED = policy.default.clone(utf8=True, refold_source="none")


def with_message_read(row: Json, column: str, where: str) -> tuple[Json, list[Problem]]:
    """The row with the fields of the message in its text, or as it is if that is ordinary text."""
    cell, is_promised = row["email_text"], bare(column) in _WHOLE_MESSAGE_COLUMNS
    if not isinstance(cell, str):
        return row, []
    kept = [Problem(where, "It cannot be read as a whole message, so it was kept as plain text.")]
    if not (message := _whole_message(cell, row, is_promised=is_promised)):
        return row, kept if is_promised else []
    try:
        fields, warnings = read_message(_as_bytes(message), where)
    except (InvalidInputError, MessageError, LookupError, RecursionError, UnicodeError):
        return row, kept
    own = cell_text(row.get("sender")).lower()
    # Somebody else pasted the message, as in a report of phishing.
    if not is_promised and "@" in own and fields["sender"].lower() not in own:
        return row, []
    if cell_text(row.get("email_id")).strip():
        del fields["email_id"]
    filled = {name: value for name, value in fields.items() if value}
    return row | filled | {"email_text": fields["email_text"]}, warnings


def _whole_message(cell: str, row: Json, *, is_promised: bool) -> str | None:
    """Its headers are dropped, so text that only looks a little like a message is not one."""
    text = cell.lstrip("\ufeff \t\r\n")
    if not (_HEADER.match(text) or text.startswith("From ")):
        return None
    text = storable(text).replace("\r\n", "\n").replace("\r", "\n")
    if envelope := _ENVELOPE.match(text):
        text = text[envelope.end() :]
    head, *body = _END_OF_HEADERS.split(text, maxsplit=1)
    lines = head.rstrip().split("\n")
    names = {header[1].lower() for line in lines if (header := _HEADER.match(line))}
    is_folded = [bool(_HEADER.match(line)) or line.startswith((" ", "\t")) for line in lines]
    if not (_HEADER.match(head) and is_folded[-1]):
        return None
    is_addressed = "from" in names or {"subject", "message-id"} <= names
    has_own_fields = all(cell_text(row.get(name)).strip() for name in ("subject", "sender"))
    if is_addressed and names & _MACHINE:
        is_message = all(is_folded) or len(names & _MACHINE) > 1
    elif all(is_folded) and all(name in _TYPED or name.startswith("x-") for name in names):
        has_address = any(line.lower().startswith("from:") and "@" in line for line in lines)
        is_complete = has_address and "subject" in names and any(map(str.strip, body))
        is_message = is_promised or (is_complete and not has_own_fields)
    else:
        is_message = is_promised and all(is_folded) and len(names & (_TYPED | _MACHINE)) > 1
    # Some corpora break a long header without indenting the rest.
    mended = (line if folded else f" {line}" for line, folded in zip(lines, is_folded, strict=True))
    return "\n".join([*mended, "", *body]) if is_message else None


def _as_bytes(text: str) -> bytes:
    """The table's encoding has already undone the character set that an 8-bit part declares."""
    if text.isascii():
        return text.encode()
    message = email.message_from_string(text)
    for part in message.walk():
        body = part.get_payload()
        is_text = part.get_content_maintype() == "text" and not part.get_filename()
        if not (is_text and isinstance(body, str)) or body.isascii():
            continue
        if part.get("content-transfer-encoding", "").strip().lower() == "quoted-printable":
            part.set_payload(_unquoted(body, part.get_content_charset("utf-8")))
            del part["content-transfer-encoding"]
        kind = part.get_content_type()
        del part["content-type"]
        part["Content-Type"] = f"{kind}; charset=utf-8"
    return message.as_string(policy=_HEADERS_UNTOUCHED).encode()


def _unquoted(body: str, charset: str) -> str:
    return _ASCII.sub(lambda run: a2b_qp(run[0]).decode(charset), body)
