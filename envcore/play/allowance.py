"""How fast a demo's guests may play."""

import threading
import time
from collections import OrderedDict

from envcore.core.errors import TooFastError

STEPS_A_SECOND = 10
BURST = 300
START = 10
"""Starting, forking, verifying or grading costs as much as this many steps."""
_GUESTS_REMEMBERED = 10_000


class Allowance:
    def __init__(self) -> None:
        self._full_at: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, guest: str, steps: int) -> None:
        with self._lock:
            now = time.monotonic()
            full_at = max(self._full_at.get(guest, now), now) + steps / STEPS_A_SECOND
            if full_at - now > BURST / STEPS_A_SECOND:
                raise TooFastError(
                    f"This demo allows {STEPS_A_SECOND} steps a second. Wait a moment."
                )
            self._full_at[guest] = full_at
            self._full_at.move_to_end(guest)
            if len(self._full_at) > _GUESTS_REMEMBERED:
                self._full_at.popitem(last=False)
