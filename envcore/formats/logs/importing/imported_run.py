"""The episodes of one log as a run: what only all of them together can tell."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from envcore.core.data import content_hash
from envcore.core.episode import Episode
from envcore.formats.logs.common.recording import Recording
from envcore.formats.logs.importing.reward_weights import Row, weighted, weights_of
from envcore.store.episodes.runs import Runs

_NAME_LENGTH = 60
_ROWS_FOR_WEIGHTS = 5000
_MOST_FIGURES = 100


@dataclass(frozen=True)
class Entry:
    """An episode that has been read, and waits in a spool."""

    id: str
    place: int
    file: str
    where: str


@dataclass
class ImportedRun:
    name: str
    entries: list[Entry] = field(default_factory=list)
    _rows: list[Row] = field(default_factory=list)
    _figures: set[str] = field(default_factory=set)
    _weights: dict[str, float] | None = None
    _are_scores: bool = True
    _are_verdicts: bool = True

    def add(self, entry: Entry, recording: Recording) -> None:
        self.entries.append(entry)
        if (result := recording.result) is not None:
            self._are_scores &= 0 <= result <= 1
            self._are_verdicts &= result in (0, 1)
        if (
            recording.measures
            and recording.reward is not None
            and len(self._rows) < _ROWS_FOR_WEIGHTS
        ):
            self._figures.update(recording.measures)
            self._rows.append((recording.reward, recording.measures))

    def placed(self, runs: Runs) -> Iterator[tuple[Entry, str, str | None]]:
        """Each with the id to store it under, and its run. With no run, it is stored already.

        A log that holds all of a stored run is that run, grown. Any other with something new is a
        run of its own, and gets copies of the episodes that it shares with another.
        """
        stored = runs.of_episodes([entry.id for entry in self.entries])
        new = [entry for entry in self.entries if entry.id not in stored]
        if not new:
            yield from ((entry, entry.id, None) for entry in self.entries)
            return
        self._weights = weights_of(self._rows) if 0 < len(self._figures) <= _MOST_FIGURES else None
        name = re.sub(r"[^\w.+]+", "-", self.name).strip("-")[:_NAME_LENGTH] or "log"
        run_id, held = f"{name}-{content_hash([entry.id for entry in new])[:6]}", set[str]()
        for other, _ in Counter(filter(None, stored.values())).most_common():
            theirs = {episode.id for episode in runs.episodes(other)}
            ours = {name for entry in self.entries for name in (entry.id, _copy_id(entry, other))}
            if theirs <= ours:
                run_id, held = other, theirs
                break
        for entry in self.entries:
            is_elsewhere = stored.get(entry.id) not in (None, run_id)
            episode_id = _copy_id(entry, run_id) if is_elsewhere else entry.id
            is_there = episode_id in held or episode_id in stored
            yield entry, episode_id, None if is_there else run_id

    def episode(self, recording: Recording, episode_id: str, run_id: str) -> Episode:
        """Results are scores only if all of the run's lie from 0 to 1, or a mean would mix them."""
        result = recording.result
        if recording.measures:
            recording.components = weighted(recording.measures, self._weights)
        if self._are_scores:
            recording.score = result
        elif recording.score is not None:
            recording.facts["score"], recording.score = recording.score, None
            recording.reward = result if recording.reward is None else recording.reward
        if self._are_verdicts and result is not None and recording.success is None:
            recording.success = result == 1
        return recording.episode(episode_id, run_id)


def _copy_id(entry: Entry, run_id: str) -> str:
    return content_hash([entry.id, run_id])[:32]
