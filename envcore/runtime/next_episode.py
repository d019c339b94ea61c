"""Setting up a client's next episode while the client is choosing its actions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from envcore.core.data import Json
from envcore.core.engine import Engine
from envcore.core.episode import now
from envcore.core.errors import PlaythroughError
from envcore.store.episodes.documents import ScenarioDocument


class SetUp(NamedTuple):
    """An episode that nobody has started, and that is not stored."""

    engine: Engine
    document: ScenarioDocument


class NextEpisode:
    """After two resets with the same options, a third is expected."""

    def __init__(self, new_engine: Callable[[Json], Engine]) -> None:
        self._new_engine = new_engine
        # As text, since 1, 1.0 and True are equal.
        self._last_options = ""
        self._ready: SetUp | None = None
        self._work: Iterator[object] = iter(())

    def for_reset(self, options: Json) -> SetUp | None:
        """What was set up for those options, if anything. It is given out only once."""
        ready, last = self._ready, self._last_options
        self._ready, self._work, self._last_options = None, iter(()), repr(options)
        # A collection may change at any time.
        if self._last_options != last or options.get("collection"):
            return None
        self._work = self._setting_up(options)
        if ready:
            episode = ready.engine.episode
            header = episode.header.model_copy(update={"started_at": now()})
            ready.engine.episode = episode.model_copy(update={"header": header})
        return ready

    def work_a_little(self) -> None:
        """For about as long as the quickest client takes to answer."""
        next(self._work, None)

    def _setting_up(self, options: Json) -> Iterator[object]:
        try:
            engine = self._new_engine(options)
        except PlaythroughError:
            # The reset will meet the same error, and tell the client.
            return
        self._ready = SetUp(engine, document := ScenarioDocument(engine.episode.scenario))
        yield engine
        yield document.hash
        yield document.packed_body, engine.world.digest
