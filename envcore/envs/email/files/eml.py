"""One MIME message."""

import re
from itertools import islice

from fast_mail_parser import ParseError, parse_email

from envcore.core.contract.files import Problem
from envcore.core.data import Json, content_hash
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.envs.email.files.html_text import visible_text
from envcore.formats.inputs.sources import MEGABYTE, is_garbled

MAX_MESSAGE_BYTES = 100 * MEGABYTE
# The parsers take far more room for each header or part than the file does.
MAX_HEADER_BYTES = MEGABYTE
MAX_LINES = 2_000_000
# The parser descends into each before it checks their depth, and would overflow the stack.
MAX_MULTIPARTS = 1000
HEADER_LINE = re.compile(rb"[A-Za-z][\w.-]*:")
MAY_BE_GARBLED = "Some text is in an unknown or undeclared character set, and may be garbled."

_MAIL_HEADERS = {"from", "to", "subject", "date", "message-id", "received", "content-type"}
_SHOWN_HEADERS = re.compile(rb"^(?:subject|from):.*", re.IGNORECASE | re.MULTILINE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
# Any type that is not plainly another one counts, since it may be written in encoded words.
_MULTIPART = re.compile(rb"\n(?i:content-type\s*+:(?!\s*+(?!multipart)[a-z]++/))")
_BARE_CR = re.compile(rb"\r(?!\n)")
_BARE_CR_IN_HEADERS = re.compile(rb"\r[A-Za-z][\w.-]*:|[\r\n]\r(?!\n)")
_BARE_CR_IN_PARTS = re.compile(rb"\r--.{1,72}\r[Cc]ontent-")


def read_message(raw: bytes, where: str) -> tuple[Json, list[Problem]]:
    """An email's fields, and warnings about them. Attachments are named and never decoded."""
    raw = with_line_feeds(raw.removeprefix(b"\xef\xbb\xbf").lstrip())
    head = _END_OF_HEADERS.split(raw[: MAX_HEADER_BYTES + 3], maxsplit=1)[0]
    if len(head) > MAX_HEADER_BYTES:
        raise TooLargeError(f"Its headers are over the limit of {MAX_HEADER_BYTES // MEGABYTE} MB.")
    require_few_lines(raw.count(b"\n"))
    if next(islice(_MULTIPART.finditer(raw), MAX_MULTIPARTS, None), None):
        raise TooLargeError(f"It is over the limit of {MAX_MULTIPARTS:,} multipart sections.")
    try:
        mail = parse_email(raw, mode="lazy")
    except ParseError as error:
        raise InvalidInputError(f"The message cannot be parsed: {error}.") from error
    headers = {name.lower(): values for name, values in mail.headers.items()}
    if not _MAIL_HEADERS & headers.keys():
        raise InvalidInputError("It is not an email: it has no From, To, Subject or Date.")

    text = "\n\n".join(part.strip() for part in mail.text_plain).strip()
    if not text:
        text = visible_text(*mail.text_html)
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
    shown = b"".join(_SHOWN_HEADERS.findall(head))
    undeclared = is_garbled(shown.decode(errors="surrogateescape"))
    if undeclared or any(warning.kind == "charset-fallback" for warning in mail.warnings):
        warnings.append(Problem(where, MAY_BE_GARBLED))
    return fields, warnings


def with_line_feeds(raw: bytes) -> bytes:
    """For a message whose headers end in bare CRs. One in other mail's text is part of its id."""
    if b"\r" not in raw:
        return raw
    # CRLF that was written through a Windows text file.
    if raw[: raw.find(b"\n") + 1].endswith(b"\r\r\n") and b"\n\r\r\n" in raw:
        raw = raw.replace(b"\r\r\n", b"\r\n")
    require_few_lines(raw.count(b"\r"))
    end = _END_OF_HEADERS.search(raw)
    in_headers = _BARE_CR_IN_HEADERS.search(raw, 0, end.end() if end else len(raw))
    if not (in_headers or _BARE_CR_IN_PARTS.search(raw)):
        return raw
    # `sub` would hold some 250 bytes for each match.
    mended = bytearray(raw)
    for found in _BARE_CR.finditer(raw):
        mended[found.start()] = ord("\n")
    return bytes(mended)


def require_few_lines(count: int) -> None:
    if count > MAX_LINES:
        raise TooLargeError(f"It is over the limit of {MAX_LINES:,} lines.")


def derived_id(content: object) -> str:
    return f"em_{content_hash(content)[:12]}"
