"""The lines of a file, which may be too long to hold."""

from collections.abc import Iterator
from typing import IO

from envcore.core.contract.files import Problem
from envcore.formats.inputs.sources import MEGABYTE


def lines_within(text: IO[str], limit: int) -> Iterator[str | None]:
    """None stands for a line that is longer than `limit`."""
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(MEGABYTE)
        yield None


def long_line(number: int, limit: int) -> Problem:
    reason = f"The line is over the limit of {limit // MEGABYTE} MB."
    return Problem(f"line {number}", reason, failure=True)
