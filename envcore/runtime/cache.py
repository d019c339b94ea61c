"""The episodes that a desk keeps in memory. Any other comes back from the store."""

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
class Held:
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

    def let_go(self) -> None:
        if self.session:
            self.session.release()
        self.session = None

    def let_go_soon(self) -> None:
        """Closing a connection can take a while, and a step may still be under way on it."""

        def when_free() -> None:
            with self.lock:
                self.let_go()

        if self.session and self.is_on_a_server:
            threading.Thread(target=when_free, daemon=True).start()


class Memory:
    def __init__(self, capacity: int, idle_seconds: float) -> None:
        self._capacity, self._idle_seconds = capacity, idle_seconds
        self._held: OrderedDict[str, Held] = OrderedDict()
        self._lock = threading.Lock()
        self._next_sweep = 0.0

    def __len__(self) -> int:
        return len(self._held)

    def put(self, held: Held) -> None:
        with self._lock:
            self._held[held.episode.id] = held
            self._touch(held.episode.id)

    def get(self, episode_id: str, load: Callable[[str], Episode]) -> Held:
        with self._lock:
            if episode_id in self._held:
                return self._touch(episode_id)
        loaded = Held(load(episode_id))
        with self._lock:
            self._held.setdefault(episode_id, loaded)
            return self._touch(episode_id)

    def in_play(self) -> list[Held]:
        since = time.monotonic() - self._idle_seconds
        with self._lock:
            recent = [held for held in self._held.values() if held.used_at > since]
        return [held for held in recent if held.episode.is_open]

    def _touch(self, episode_id: str) -> Held:
        held = self._held[episode_id]
        held.used_at = time.monotonic()
        self._held.move_to_end(episode_id)
        while len(self._held) > self._capacity:
            self._held.popitem(last=False)[1].let_go_soon()
        if held.used_at >= self._next_sweep:
            self._sweep(held.used_at)
        return held

    def _sweep(self, now: float) -> None:
        self._next_sweep, steps = now + self._idle_seconds / 100, 0
        for episode_id, held in reversed(list(self._held.items())):
            steps += len(held.episode.steps)
            goes_sooner = steps > MANY_STEPS and not held.is_on_a_server
            if now - held.used_at > self._idle_seconds / (_SOONER if goes_sooner else 1):
                self._held.pop(episode_id).let_go_soon()
