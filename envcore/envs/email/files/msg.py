"""Outlook's file for one message, whose properties are streams of a compound file (MS-OXMSG)."""

import codecs
import io
import struct
from email.parser import HeaderParser
from email.utils import parseaddr

import olefile

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.envs.email.files.eml import MAX_HEADER_BYTES, MAY_BE_GARBLED, derived_id
from envcore.envs.email.files.html_text import MAX_HTML_BYTES, large_html, long_text, visible_text
from envcore.envs.email.files.rtf_text import rtf_text
from envcore.formats.inputs.compound_files import COMPOUND_DAMAGE, COMPOUND_START, CompoundFile
from envcore.formats.inputs.sources import MEGABYTE

MSG_START = COMPOUND_START
# Far more than the longest text takes, so that blanks around it do not count.
_MAX_BODY_BYTES = 10 * MEGABYTE

_FIXED_PROPERTIES = "__properties_version1.0"
_UNICODE, _EIGHT_BIT, _BINARY = 0x001F, 0x001E, 0x0102
_CLASS, _SUBJECT, _SENT_AT, _HEADERS, _MESSAGE_ID = 0x001A, 0x0037, 0x0039, 0x007D, 0x1035
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_INTERNET_CODE_PAGE, _MESSAGE_CODE_PAGE = 0x3FDE, 0x3FFD
# Whom it is from comes before the delegate who sent it.
_SENDER_NAMES = (0x0042, 0x0C1A)
_SENDER_ADDRESSES = (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_ATTACHMENT_NAMES = (0x3707, 0x3704, 0x3001)
_NOT_MAIL = ("ipm.contact", "ipm.distlist", "ipm.appointment", "ipm.stickynote", "ipm.activity")

# Code pages that Python does not know as cpNNN: the codec, and the Windows page for that script.
_INTERNET_PAGES = {
    20127: ("ascii", 1252), 20866: ("koi8_r", 1251), 21866: ("koi8_u", 1251),
    28591: ("cp1252", 1252), 28592: ("iso8859_2", 1250), 28594: ("iso8859_4", 1257),
    28595: ("iso8859_5", 1251), 28596: ("iso8859_6", 1256), 28597: ("iso8859_7", 1253),
    28598: ("iso8859_8", 1255), 28599: ("iso8859_9", 1254), 28603: ("iso8859_13", 1257),
    28605: ("iso8859_15", 1252), 38598: ("iso8859_8", 1255), 50220: ("iso2022_jp_ext", 932),
    50221: ("iso2022_jp_ext", 932), 50222: ("iso2022_jp_ext", 932), 51932: ("euc_jp", 932),
    51949: ("euc_kr", 949), 54936: ("gb18030", 936), 1200: ("utf_16_le", 1252),
}  # fmt: skip


def read_msg(raw: bytes, where: str) -> tuple[Json, list[Problem]]:
    """An email's fields, and warnings about them. Attachments are named and never read."""
    try:
        with CompoundFile(io.BytesIO(raw), olefile.DEFECT_INCORRECT) as file:
            if not file.exists(_FIXED_PROPERTIES):
                raise InvalidInputError("It is not an Outlook message.")
            message = _Message(file)
            return message.fields(), [Problem(where, reason) for reason in message.warnings]
    except InvalidInputError:
        raise
    except COMPOUND_DAMAGE as error:
        raise InvalidInputError(f"It cannot be opened as an Outlook message: {error}.") from error


class _Message:
    def __init__(self, file: CompoundFile) -> None:
        self._file = file
        self._header_bytes = 0
        self.warnings: set[str] = set()
        # After a header of 32 bytes, each has a type, an id, flags and a value.
        table = file.openstream(_FIXED_PROPERTIES).read()[32:]
        rows = struct.iter_unpack("<2xH4xII", table[: len(table) // 16 * 16])
        self._numbers = {key: (low, high) for key, low, high in rows}
        internet, own = (
            self._numbers.get(key, (0, 0))[0] for key in (_INTERNET_CODE_PAGE, _MESSAGE_CODE_PAGE)
        )
        self._html_page = internet or own
        self._text_page = own or _INTERNET_PAGES.get(internet, ("", internet))[1]

    def fields(self) -> Json:
        if self._text(_CLASS).lower().startswith(_NOT_MAIL):
            raise InvalidInputError("It is an Outlook contact, appointment or note, not an email.")
        addresses = [self._text(key) for key in _SENDER_ADDRESSES]
        addresses.insert(
            0, parseaddr(HeaderParser().parsestr(self._text(_HEADERS))["from"] or "")[1]
        )
        attachments = sorted({path[0] for path in self._file.listdir() if "__attach" in path[0]})
        names = (self._text(*_ATTACHMENT_NAMES, folder=f"{folder}/") for folder in attachments)
        fields: Json = {
            "subject": self._text(_SUBJECT),
            # Inside Exchange, an address is a directory path.
            "sender": next((one for one in addresses if "@" in one and one[0] != "/"), ""),
            "sender_name": self._text(*_SENDER_NAMES),
            "email_text": self._text(_BODY) or self._from_html() or self._from_rtf(),
            "attachments": [name for name in names if name],
        }
        if not fields["email_text"] and "smime" in self._text(_CLASS).lower():
            self.warnings.add("It is signed or encrypted, and its text was not read.")
        sent = [self._text(_MESSAGE_ID), self._numbers.get(_SENT_AT)]
        return fields | {"email_id": derived_id([fields, sent])}

    def _from_html(self) -> str:
        html = self._decoded(self._stream(_HTML, _BINARY), self._html_page) or self._text(_HTML)
        return visible_text(html) if html.strip() else ""

    def _from_rtf(self) -> str:
        if not (packed := self._stream(_RTF, _BINARY)):
            return ""
        if (text := rtf_text(packed)) is None:
            self.warnings.add("Its text is in RTF that cannot be read, so it was left out.")
            return ""
        if "\ufffd" in text:
            self.warnings.add(MAY_BE_GARBLED)
        return text

    def _text(self, *keys: int, folder: str = "") -> str:
        """The first of these properties that is filled in."""
        for key in keys:
            wide, narrow = (self._stream(key, kind, folder) for kind in (_UNICODE, _EIGHT_BIT))
            text = wide.decode("utf-16-le", "replace") or self._decoded(narrow, self._text_page)
            if text := text.replace("\0", "").strip():
                return text
        return ""

    def _decoded(self, content: bytes, page: int) -> str:
        try:
            codec = codecs.lookup(_INTERNET_PAGES.get(page, (f"cp{page}", 0))[0]).name
        except LookupError:
            codec = ""
        text = content.decode(codec or "cp1252", "replace")
        if "\ufffd" in text or not (codec or text.isascii()):
            self.warnings.add(MAY_BE_GARBLED)
        return text

    def _stream(self, key: int, kind: int, folder: str = "") -> bytes:
        name = f"{folder}__substg1.0_{key:04X}{kind:04X}"
        if not self._file.exists(name):
            return b""
        self._require_room(key, self._file.get_size(name))
        return self._file.openstream(name).read()

    def _require_room(self, key: int, size: int) -> None:
        if key == _BODY and size > _MAX_BODY_BYTES:
            raise long_text()
        # It may be in UTF-16, and is measured again once it is decoded.
        if key == _HTML and size > 2 * MAX_HTML_BYTES:
            raise large_html()
        if key not in (_BODY, _RTF, _HTML):
            self._header_bytes += size
        if self._header_bytes > MAX_HEADER_BYTES:
            limit = MAX_HEADER_BYTES // MEGABYTE
            raise TooLargeError(
                f"Its headers and the names of its attachments are over the limit of {limit} MB."
            )
