"""The text in which a search of Runs looks for words."""

import re
from collections.abc import Iterable
from functools import lru_cache

from envcore.core.contract.reading import LogReader
from envcore.core.episode import Episode

STEP_BREAK = b"\x1e"
# An image or a file, in which any short word would be found.
_ENCODED = re.compile(r"(data:[\w/+.-]+;base64,)?[A-Za-z0-9+/=]{400,}")
_LONGEST_REMEMBERED = 2000


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def search_text(reader: LogReader, episode: Episode) -> bytes:
    """Each string once, in the step where it first comes up."""
    scenario, parts = episode.scenario, list[list[object]]()
    for step in episode.steps:
        by = step.by
        part = [step.action, reader.searchable(scenario, step), by.reasoning]
        part += [finding.reason for finding in step.findings if finding.mistake]
        for refusal in by.refused:
            part += refusal.reason, refusal.attempt
        parts.append(part)
    parts.append([episode.end_reason, *[refusal.reason for refusal in episode.refused_at_end]])
    parts[0].append(reader.searchable_start(episode))
    seen: set[str] = set()
    return STEP_BREAK.join([b"\n".join(_new_lines(part, seen, [])) for part in parts])


def _new_lines(values: Iterable[object], seen: set[str], lines: list[bytes]) -> list[bytes]:
    for value in values:
        if isinstance(value, str):
            if value not in seen:
                seen.add(value)
                lines.append((_line if len(value) > _LONGEST_REMEMBERED else _known_line)(value))
        elif value and isinstance(value, (dict, list, tuple)):
            _new_lines(value.values() if isinstance(value, dict) else value, seen, lines)
    return lines


def _line(text: str) -> bytes:
    return b"" if " " not in text and _ENCODED.fullmatch(text) else folded(text).encode()


_known_line = lru_cache(maxsize=4096)(_line)
