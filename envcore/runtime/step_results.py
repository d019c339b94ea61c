"""What other people's environments give back from a reset or a step."""

import inspect
from collections.abc import Awaitable, Callable, Generator, Mapping
from typing import Any, NamedTuple

from envcore.core.data import Json, object_or_empty

Note = Callable[[Any], None]


class Parts(NamedTuple):
    observation: Any
    reward: Any
    is_done: bool
    info: Json


def parts_of(result: Any) -> Parts:
    """Of Gymnasium's tuple, OpenEnv's reply, or a bare observation."""
    if isinstance(result, tuple) and len(result) in (2, 4, 5) and isinstance(result[-1], Mapping):
        observation, *middle, info = result
        return Parts(observation, middle[0] if middle else None, any(middle[1:]), dict(info))

    def part(holder: Any, name: str) -> Any:
        return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)

    observation = result if part(result, "observation") is None else part(result, "observation")
    told = (part(observation, "metadata"), part(result, "metadata"), part(result, "info"))
    info = {name: value for one in told for name, value in object_or_empty(one).items()}
    is_done = any(part(result, name) for name in ("done", "terminated", "truncated"))
    return Parts(observation, part(result, "reward"), is_done, info)


def noted(result: Any, note: Note) -> Any:
    """The result, which `note` is given as soon as it is ready."""
    if inspect.iscoroutine(result):
        return _when_ready(result, note)
    if inspect.isawaitable(result):
        return _Pending(result, note)
    note(result)
    return result


async def _when_ready(pending: Awaitable[Any], note: Note) -> Any:
    note(ready := await pending)
    return ready


class _Pending:
    """In a running loop, as in a notebook, OpenEnv's result may be awaited or simply read."""

    def __init__(self, pending: Awaitable[Any], note: Note) -> None:
        self._pending, self._note, self._is_noted = pending, note, False

    def __await__(self) -> Generator[Any, None, Any]:
        return _when_ready(self._pending, self._note).__await__()

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._pending, name)
        if not self._is_noted:
            self._is_noted = True
            self._note(self._pending)
        return value
