"""How much a game may hand over."""

from typing import Any

from envcore.core.data import MAX_NESTING, plain
from envcore.core.errors import TooLargeError

MAX_ACTIONS = 1000
MAX_FINDINGS = 1000
MAX_STEPS = 10_000
MAX_VALUES = 1_000_000
MAX_TEXT_MEGABYTES = 16


def copied(value: Any) -> Any:
    """Stricter than `plain`, which would turn the key 1 into "1" and so break the next step.

    It counts as it goes, since one list that is used many times can stand for gigabytes.
    """
    values = length = 0

    def copy(part: Any, depth: int) -> Any:
        nonlocal values, length
        if isinstance(part, str):
            length += len(part)
            if length > MAX_TEXT_MEGABYTES * 2**20:
                raise TooLargeError(
                    f"Its data is over the limit of {MAX_TEXT_MEGABYTES} MB of text"
                )
        if not isinstance(part, dict | list | tuple):
            return plain(part)
        values += len(part)
        if values > MAX_VALUES:
            raise TooLargeError(f"Its data is over the limit of {MAX_VALUES:,} values")
        if depth >= MAX_NESTING:
            raise TooLargeError(f"Its data is nested more than {MAX_NESTING} levels deep")
        if not isinstance(part, dict):
            return [copy(item, depth + 1) for item in part]
        if keys := [key for key in part if not isinstance(key, str)]:
            raise TypeError(f"The state is kept as JSON, so a key must be a string, not {keys[0]}")
        length += sum(map(len, part))
        return {key: copy(item, depth + 1) for key, item in part.items()}

    return copy(value, 0)


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLargeError(f"It is over the limit of {limit:,} {what}")
