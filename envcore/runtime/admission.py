"""How many episodes a caller may have in play at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from envcore.core.errors import TooFastError
from envcore.runtime.access import OPERATOR, Caller
from envcore.runtime.cache import EpisodeCache

# Open episodes that one caller has in memory. The operator has no limit.
MOST_IN_PLAY = 500
MOST_IN_PLAY_FOR_A_GUEST = 20
# Four each for a room of 200, and less than memory holds, or it could never be reached.
MOST_IN_PLAY_FOR_AN_ADDRESS = 800


class Admission:
    def __init__(self, cache: EpisodeCache) -> None:
        self._cache = cache
        self._starting: list[Caller] = []
        self._lock = threading.Lock()

    @contextmanager
    def starting(self, caller: Caller) -> Iterator[None]:
        """An episode counts while it is being started, so many starts at once cannot all pass."""
        with self._lock:
            if caller != OPERATOR:
                self._require_room(caller)
            self._starting.append(caller)
        try:
            yield
        finally:
            with self._lock:
                self._starting.remove(caller)

    def _require_room(self, caller: Caller) -> None:
        players = [(other.name, other.address) for other in self._starting]
        players += [(its.episode.header.owner, its.address) for its in self._cache.in_play()]
        most = MOST_IN_PLAY_FOR_A_GUEST if caller.role == "guest" else MOST_IN_PLAY
        if sum(name == caller.name for name, _ in players) >= most:
            raise caller.over_limit(
                f"You have {most} episodes in play, which is the limit. Stop some."
            )
        most = MOST_IN_PLAY_FOR_AN_ADDRESS
        if caller.address and sum(address == caller.address for _, address in players) >= most:
            raise TooFastError(
                f"Guests at your address have {most} episodes in play, which is the limit. "
                "Stop some, or wait a few minutes."
            )
