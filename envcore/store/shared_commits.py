"""Storing the writes of several pieces of work in one transaction, all in one thread.

Each piece runs in a greenlet, which pauses where it writes and goes on once that is committed. So
the work reads as if it wrote alone, and never takes effect before it is stored.
"""

import threading
from collections.abc import Callable, Sequence

from greenlet import getcurrent, greenlet
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.store.waiting import Moment, WouldWaitError

Statements = Callable[[DBAPICursor], None]
Work = Callable[[], None]

# More would gain little, and would keep other processes from the store for longer.
_AT_ONCE = 64
# Long enough for another process to store as many.
_WAITS_SECONDS = 0.03


class _Runner(greenlet):
    """Used again and again, since making one costs as much as storing a step."""

    def run(self, work: Work) -> None:
        while True:
            work()
            work = self.hand_back(None)

    def hand_back(self, statements: Statements | None) -> Work:
        assert self.parent is not None
        work: Work = self.parent.switch(statements)
        return work


class _Runners(threading.local):
    def __init__(self) -> None:
        self.all = [_Runner() for _ in range(_AT_ONCE)]


def write_with_others(statements: Statements) -> bool:
    """False, with nothing done, unless the caller is work that `SharedCommits` runs."""
    if not isinstance(runner := getcurrent(), _Runner):
        return False
    runner.hand_back(statements)
    return True


class SharedCommits:
    def __init__(self, write: Callable[[Statements], None]) -> None:
        self._write, self._runners = write, _Runners()

    def run(self, works: Sequence[Work]) -> None:
        """They must not raise. If one write fails, every one raises WouldWaitError in its work."""
        for start in range(0, len(works), _AT_ONCE):
            pairs = zip(self._runners.all, works[start : start + _AT_ONCE], strict=False)
            paused = {runner: runner.switch(work) for runner, work in pairs}
            while paused := {runner: its for runner, its in paused.items() if its}:
                if self._is_stored(list(paused.values())):
                    paused = {runner: runner.switch() for runner in paused}
                else:
                    paused = {runner: runner.throw(WouldWaitError) for runner in paused}

    def _is_stored(self, writes: Sequence[Statements]) -> bool:
        def write_all(cursor: DBAPICursor) -> None:
            for statements in writes:
                statements(cursor)

        try:
            with Moment(_WAITS_SECONDS):
                self._write(write_all)
        except Exception:
            # Each is tried again by itself, and the one at fault then gets its own error.
            return False
        return True
