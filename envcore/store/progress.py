"""Saying how far long work on the store has got."""

import logging
import time

EVERY_SECONDS = 2
_log = logging.getLogger(__name__)


class Progress:
    """Work that is soon over says nothing."""

    def __init__(self, doing: str, total: int) -> None:
        self._doing, self._total, self._done = doing, total, 0
        self._said_at = time.monotonic()

    def advance(self, count: int) -> None:
        self._done += count
        if time.monotonic() - self._said_at >= EVERY_SECONDS:
            self._said_at = time.monotonic()
            # A warning, as Python shows those even in a program that has set up no logging.
            _log.warning("%s: %s of %s.", self._doing, f"{self._done:,}", f"{self._total:,}")
