"""A request-rate limit shared by threads."""

import threading
import time


class Throttle:
    def __init__(self, per_minute: float) -> None:
        self._interval = 60 / per_minute
        self._next_free = 0.0
        self._lock = threading.Lock()

    def wait(self) -> None:
        """Requests are spaced evenly, so no burst can pass the limit."""
        with self._lock:
            turn = max(self._next_free, time.monotonic())
            self._next_free = turn + self._interval
        time.sleep(max(turn - time.monotonic(), 0))
