"""The episodes that a service keeps in memory. Any other comes back from the store."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field

from envcore.core.episode import Episode
from envcore.runtime.session import Session

MOST_EPISODES = 1024
IDLE_SECONDS = 600
# A step takes about 15 KB. Past this many, an episode that is cheap to resume goes sooner.
MANY_STEPS = 1000
_SOONER = 20


@dataclass
class CachedEpisode:
    """An episode gets an engine only when someone plays it."""

    episode: Episode
    session: Session | None = None
    address: str = ""
    """That of the guest who last played it."""
    used_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_on_a_server(self) -> bool:
        return self.episode.is_open and self.episode.header.origin != "simulated"

    def release(self) -> None:
        if self.session:
            self.session.release()
        self.session = None

    def release_soon(self) -> None:
        """Closing a connection can take a while, and a step may still be under way on it."""

        def when_free() -> None:
            with self.lock:
                self.release()

        if self.session and self.is_on_a_server:
            threading.Thread(target=when_free, daemon=True).start()


class EpisodeCache:
    def __init__(self, capacity: int, idle_seconds: float) -> None:
        self._capacity, self._idle_seconds = capacity, idle_seconds
        self._episodes: OrderedDict[str, CachedEpisode] = OrderedDict()
        # Most have ended, and each reset would otherwise look at them all.
        self._maybe_open: dict[str, CachedEpisode] = {}
        self._lock = threading.Lock()
        self._next_sweep = 0.0

    def __len__(self) -> int:
        return len(self._episodes)

    def put(self, cached: CachedEpisode) -> None:
        with self._lock:
            self._episodes[cached.episode.id] = cached
            self._touch(cached.episode.id)

    def get(self, episode_id: str, load: Callable[[str], Episode]) -> CachedEpisode:
        with self._lock:
            if episode_id in self._episodes:
                return self._touch(episode_id)
        loaded = CachedEpisode(load(episode_id))
        with self._lock:
            self._episodes.setdefault(episode_id, loaded)
            return self._touch(episode_id)

    def in_play(self) -> list[CachedEpisode]:
        since = time.monotonic() - self._idle_seconds
        with self._lock:
            self._maybe_open = {
                key: cached for key, cached in self._maybe_open.items() if cached.episode.is_open
            }
            return [cached for cached in self._maybe_open.values() if cached.used_at > since]

    def _touch(self, episode_id: str) -> CachedEpisode:
        cached = self._maybe_open[episode_id] = self._episodes[episode_id]
        cached.used_at = time.monotonic()
        self._episodes.move_to_end(episode_id)
        while len(self._episodes) > self._capacity:
            self._drop(next(iter(self._episodes)))
        if cached.used_at >= self._next_sweep:
            self._sweep(cached.used_at)
        return cached

    def _sweep(self, now: float) -> None:
        self._next_sweep, steps = now + self._idle_seconds / 100, 0
        for episode_id, cached in reversed(list(self._episodes.items())):
            steps += len(cached.episode.steps)
            goes_sooner = steps > MANY_STEPS and not cached.is_on_a_server
            if now - cached.used_at > self._idle_seconds / (_SOONER if goes_sooner else 1):
                self._drop(episode_id)

    def _drop(self, episode_id: str) -> None:
        self._maybe_open.pop(episode_id, None)
        self._episodes.pop(episode_id).release_soon()
