"""One MIME message."""

import re

from fast_mail_parser import ParseError, parse_email
from inscriptis import get_text

from envcore.core.data import Json, content_hash
from envcore.core.errors import InvalidInputError
from envcore.core.files import Problem
from envcore.formats.sources import MEGABYTE, is_garbled

MAX_MESSAGE_BYTES = 100 * MEGABYTE
HEADER_LINE = re.compile(rb"[A-Za-z][\w.-]*:")

_MAIL_HEADERS = {"from", "to", "subject", "date", "message-id", "received", "content-type"}
_SHOWN_HEADERS = re.compile(rb"^(?:subject|from):.*", re.IGNORECASE | re.MULTILINE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")


def read_message(raw: bytes, where: str) -> tuple[Json, list[Problem]]:
    """An email's fields, and warnings about them. Attachments are named and never decoded."""
    try:
        mail = parse_email(raw.removeprefix(b"\xef\xbb\xbf").lstrip(), mode="lazy")
    except ParseError as error:
        raise InvalidInputError(f"The message cannot be parsed: {error}.") from error
    headers = {name.lower(): values for name, values in mail.headers.items()}
    if not _MAIL_HEADERS & headers.keys():
        raise InvalidInputError("It is not an email: it has no From, To, Subject or Date.")

    text = "\n\n".join(part.strip() for part in mail.text_plain).strip()
    if not text:
        text = "\n\n".join(_visible_text(part) for part in mail.text_html)
    fields = {
        "subject": mail.subject,
        "sender": mail.from_.address if mail.from_ else "",
        "sender_name": (mail.from_.display_name or "") if mail.from_ else "",
        "email_text": text,
        "attachments": [part.filename for part in mail.attachments if part.filename],
    }
    # Two reminders with the same words are still two messages.
    fields["email_id"] = derived_id([fields, headers.get("message-id"), mail.date])

    warnings = []
    shown = b"".join(_SHOWN_HEADERS.findall(_END_OF_HEADERS.split(raw, maxsplit=1)[0]))
    undeclared = is_garbled(shown.decode(errors="surrogateescape"))
    if undeclared or any(warning.kind == "charset-fallback" for warning in mail.warnings):
        reason = "Some text is in an unknown or undeclared character set, and may be garbled."
        warnings.append(Problem(where, reason))
    return fields, warnings


def derived_id(content: object) -> str:
    return f"em_{content_hash(content)[:12]}"


def _visible_text(html: str) -> str:
    lines = (line.strip() for line in get_text(html).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
