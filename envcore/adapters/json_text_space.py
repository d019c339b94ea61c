"""A text space that works in Gymnasium's `AsyncVectorEnv`.

Gymnasium reads the shared memory of its own `Text` once, before anything is written there, and at
four bytes and one Python call for every character that the space could hold.
"""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

from envcore.core.errors import TooLargeError


class JsonText(Text):
    """JSON as ASCII, which holds no NUL."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, charset=string.printable)


class _SharedTexts(Sequence[str]):
    """Reads what is there now. The copy that a vector environment returns is a plain tuple."""

    def __init__(self, slots: Sequence[Any]) -> None:
        self._slots = slots

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        return tuple(slot.value.decode() for slot in self._slots)[index]

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        texts: tuple[str, ...] = self[:]
        return texts


@create_shared_memory.register(JsonText)
def _create(space: JsonText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [ctx.RawArray("c", space.max_length + 1) for _ in range(n)]


@read_from_shared_memory.register(JsonText)
def _read(space: JsonText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(JsonText)
def _write(space: JsonText, index: int, value: str, shared_memory: Any) -> None:
    if len(value) > space.max_length:
        raise TooLargeError(
            f"An observation has {len(value):,} characters, and shared memory holds "
            f"{space.max_length:,}. Pass shared_memory=False."
        )
    shared_memory[index].value = value.encode()
