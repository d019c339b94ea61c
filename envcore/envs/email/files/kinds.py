"""Which kind of mail a file holds, by its first bytes and its suffix."""

from collections.abc import Callable
from dataclasses import replace

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.envs.email.files.eml import HEADER_LINE, read_message
from envcore.envs.email.files.emlx import EMLX_START, read_emlx
from envcore.envs.email.files.msg import MSG_START, read_msg
from envcore.formats.inputs.sources import Source

MessageReader = Callable[[bytes, str], tuple[Json, list[Problem]]]
"""From a message and its place to an email's fields, and warnings about them."""


def is_mbox(source: Source, start: bytes) -> bool:
    return start.startswith(b"From ") or source.suffix == ".mbox"


def single_message_reader(source: Source, start: bytes) -> MessageReader | None:
    if is_mbox(source, start):
        return None
    if start.startswith(MSG_START):
        return read_msg
    if EMLX_START.match(start) or source.suffix == ".emlx":
        return read_emlx
    if HEADER_LINE.match(start) or source.suffix in (".eml", ".msg"):
        return read_message
    return None


def as_table(source: Source, start: bytes) -> Source:
    """A file that somebody picked, and whose name tells nothing, with a table's suffix."""
    # Excel saves tab-separated text as .txt, and export.gz or export.2027.gz leaves no suffix.
    has_no_kind = not any(map(str.isalpha, source.suffix)) and b"\0" not in start
    if not source.in_folder and (has_no_kind or source.suffix == ".txt"):
        suffix = ".jsonl" if has_no_kind and start.startswith((b"{", b"[")) else ".csv"
        return replace(source, name=source.name + suffix)
    if source.suffix in (".zip", ".gz", ".tgz"):
        raise InvalidInputError("It is damaged, or not the archive that its name says.")
    raise InvalidInputError(
        "It is not .eml, .emlx, .msg, .mbox, CSV, TSV, XLSX, JSON, JSONL, zip, gzip or tar."
    )
