"""Brief work that runs on the event loop, as handing it to a thread would cost a third of its time.

Whatever may be slow, or has to wait for the store, stays off the loop, which the dashboard shares.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from envcore.store.database import Database
from envcore.store.shared_commits import SharedCommits
from envcore.store.waiting import Moment

Result = TypeVar("Result")


class InlineWork:
    def __init__(self, database: Database) -> None:
        self._commits = SharedCommits(database.write)
        self._queued: dict[asyncio.AbstractEventLoop, list[Callable[[], None]]] = {}
        self._connections = 0

    @contextmanager
    def connected(self) -> Iterator[None]:
        self._connections += 1
        try:
            yield
        finally:
            self._connections -= 1

    @property
    def has_one_client(self) -> bool:
        """There is then nobody to share a commit with."""
        return self._connections == 1

    async def run(self, work: Callable[[], Result]) -> Result:
        """With whatever else has arrived by now. Raises WouldWaitError if the store is busy."""
        if self.has_one_client:
            with Moment():
                return work()
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[Result] = loop.create_future()
        if not (queued := self._queued.setdefault(loop, [])):
            loop.call_soon(self._run_queued, loop)
        queued.append(partial(_settle, outcome, work))
        return await outcome

    def _run_queued(self, loop: asyncio.AbstractEventLoop) -> None:
        self._commits.run(self._queued.pop(loop))


def _settle(outcome: asyncio.Future[Any], work: Callable[[], object]) -> None:
    if outcome.cancelled():
        return
    try:
        with Moment():
            outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)
