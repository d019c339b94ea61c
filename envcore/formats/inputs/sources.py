"""The files given to an import, from disk or from an upload."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError, TooLargeError

MEGABYTE = 1024 * 1024
# For formats that cannot be streamed.
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
WORKBOOKS = (".xlsx", ".xls", ".ods")

Progress = Callable[[float], None]
"""Told what share of the work is done, from 0 to 1."""


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    in_folder: bool = False
    """Nobody picked this file, so it is no error if it holds something else."""
    folder: str | None = None
    """The one that was picked."""

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> "Source":
        folder = name.partition("/")[0] if "/" in name else None
        return cls(name, len(content), partial(io.BytesIO, content), bool(folder), folder)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def require_at_most(self, limit: int) -> None:
        if self.size > limit:
            raise TooLargeError(f"It is over the limit of {limit // MEGABYTE} MB for its format.")


def sources_at(paths: Iterable[Path]) -> list[Source]:
    """Each file, and the files under each folder but for hidden ones."""
    sources = []
    for path in paths:
        if path.is_dir():
            sources += [
                _on_disk(file, path)
                for file in sorted(path.rglob("*"))
                if file.is_file() and not is_hidden(file.relative_to(path))
            ]
        elif path.is_file():
            sources.append(_on_disk(path))
        else:
            raise InvalidInputError(f"There is no file or folder {path}.")
    return sources


def source_at(path: Path) -> Source:
    if not path.is_file():
        raise InvalidInputError(f"There is no file {path}.")
    return _on_disk(path)


@contextmanager
def as_text(stream: IO[bytes], encoding: str | None = None) -> Iterator[IO[str]]:
    """Unicode unless told otherwise. Bytes that do not decode are left for `is_garbled`."""
    encoding = encoding or json.detect_encoding(stream.read(4))
    stream.seek(0)
    try:
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=None)
    except LookupError:
        raise InvalidInputError(f"There is no text encoding {quoted(encoding)}.") from None
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()


def is_garbled(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def is_hidden(path: PurePath) -> bool:
    """A Maildir's folders are not, though they have names such as .Sent."""
    parts = [path.name] if path.parent.name in ("cur", "new") else path.parts
    return any(part.startswith(".") and part != ".." for part in parts)


def _on_disk(path: Path, folder: Path | None = None) -> Source:
    picked = str(folder.absolute()) if folder else None
    return Source(str(path), path.stat().st_size, lambda: path.open("rb"), bool(folder), picked)
