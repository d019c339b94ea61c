"""Running a request's work off the event loop, which all requests and the dashboard share.

Reads have threads of their own, so that writers who wait for the store never hold them up.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from envcore.store.waiting import deadline

Result = TypeVar("Result")


class Threads:
    def __init__(self, name: str, most: int) -> None:
        self._pool = ThreadPoolExecutor(most, name)

    async def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        """The wait for a free thread counts against the request's deadline."""
        limit, queued_at = deadline(), time.monotonic()

        def when_free() -> Result:
            limit.waited_since(queued_at)
            return work(*arguments)

        queued = self._pool.submit(copy_context().run, when_free)
        result = asyncio.wrap_future(queued)
        # This cancels only work that has not begun.
        timer = asyncio.get_running_loop().call_later(limit.seconds_left, queued.cancel)
        try:
            await asyncio.wait([result])
        finally:
            timer.cancel()
        if queued.cancelled():
            raise limit.missed()
        return result.result()


READING = Threads("reading", 40)
# Many, since a step on another server holds one for as long as that server takes.
WRITING = Threads("writing", 100)
