"""How fast a demo's guests may play: each of them, and all at one address together."""

import threading
import time
from collections import OrderedDict

from envcore.core.errors import TooFastError
from envcore.runtime.access import Caller

STEPS_A_SECOND = 10
BURST = 300
# Anyone can become a new guest, so these are what bound one machine. They suit a room of 200.
STEPS_A_SECOND_FOR_AN_ADDRESS = 200
BURST_FOR_AN_ADDRESS = 6000
START = 10
"""Starting, forking, verifying or grading costs as much as this many steps."""
_REMEMBERED = 10_000


class GuestQuota:
    def __init__(self) -> None:
        self._guests = _Buckets(STEPS_A_SECOND, BURST)
        self._addresses = _Buckets(STEPS_A_SECOND_FOR_AN_ADDRESS, BURST_FOR_AN_ADDRESS)
        self._lock = threading.Lock()

    def spend(self, guest: Caller, steps: int) -> None:
        """From both or from neither, so that one guest's retries do not use up their address's."""
        with self._lock:
            now = time.monotonic()
            if self._guests.left(guest.name, now) < steps:
                raise guest.over_limit(
                    f"This demo allows {STEPS_A_SECOND} steps a second. Wait a moment."
                )
            if self._addresses.left(guest.address, now) < steps:
                raise TooFastError(
                    f"This demo allows {STEPS_A_SECOND_FOR_AN_ADDRESS} steps a second from one "
                    "address. Wait a moment."
                )
            self._guests.take(guest.name, steps, now)
            self._addresses.take(guest.address, steps, now)


class _Buckets:
    """A token bucket for each key. The one that was used longest ago is forgotten first."""

    def __init__(self, rate: int, burst: int) -> None:
        self._rate, self._burst = rate, burst
        self._left_at: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._left_at)

    def left(self, key: str, now: float) -> float:
        left, then = self._left_at.get(key, (self._burst, now))
        return min(self._burst, left + (now - then) * self._rate)

    def take(self, key: str, steps: int, now: float) -> None:
        self._left_at[key] = (self.left(key, now) - steps, now)
        self._left_at.move_to_end(key)
        if len(self) > _REMEMBERED:
            self._left_at.popitem(last=False)
