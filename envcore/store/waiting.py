"""How long a piece of work may wait for the store, over all the places where it has to."""

import time
from contextvars import ContextVar
from typing import Protocol

from envcore.core.errors import StoreBusyError

LIMIT_SECONDS = 15


class WouldWaitError(Exception):
    """Nothing was written. It is not a PlaythroughError, as it is never an answer to a user."""


class Lock(Protocol):
    def acquire(self, blocking: bool = ..., timeout: float = ...) -> bool: ...

    def release(self) -> None: ...


class Deadline:
    """Only waiting uses it up, and not work. In a `with` block, all waits share it."""

    def __init__(self) -> None:
        self.seconds_left: float = LIMIT_SECONDS

    def __enter__(self) -> None:
        self._token = _shared.set(self)

    def __exit__(self, *error: object) -> None:
        _shared.reset(self._token)

    def acquire(self, lock: Lock) -> None:
        if lock.acquire(False):
            return
        began = time.monotonic()
        is_held = lock.acquire(True, self.seconds_left)
        self.waited_since(began)
        if not is_held:
            raise self.missed()

    def waited_since(self, began: float) -> None:
        """`began` is from `time.monotonic`."""
        self.seconds_left = max(self.seconds_left - (time.monotonic() - began), 0.0)

    def missed(self) -> Exception:
        return StoreBusyError(
            f"The store was locked or busy for {LIMIT_SECONDS:g} seconds. Nothing was changed. "
            "Try again."
        )


class Moment(Deadline):
    """For work on the event loop, which is done again in a thread if it misses this."""

    def __init__(self, seconds: float = 0.005) -> None:
        """By default, long enough for another process to store a step."""
        self.seconds_left = seconds

    def missed(self) -> Exception:
        return WouldWaitError()


_shared = ContextVar[Deadline | None]("deadline", default=None)


def deadline() -> Deadline:
    """That of the request under way. Outside one, each wait has its own."""
    return _shared.get() or Deadline()
