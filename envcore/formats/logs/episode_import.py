"""Importing episodes from any log that we can read. The content tells the format."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import Progress, Source
from envcore.formats.inputs.spool import Spool, new_spool
from envcore.formats.logs import episode_file
from envcore.formats.logs.importing.imported_run import Entry, ImportedRun
from envcore.formats.logs.importing.reading import LogReading
from envcore.store.store import Store

_READING_SHARE = 0.3
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_DESCRIPTIONS = ("metadata.json", "results.json")


@dataclass
class EpisodeReport(Report):
    steps: int = 0
    runs: list[str] = field(default_factory=list)
    """Those that other tools' logs became."""

    def as_json(self) -> Json:
        return {"episodes": self.added, "steps": self.steps, "runs": self.runs, **super().as_json()}


def import_episodes(
    store: Store,
    sources: Iterable[Source],
    encoding: str | None = None,
    progress: Progress | None = None,
) -> tuple[EpisodeReport, list[str]]:
    """The report, and the ids of the files' episodes that are now in the store."""
    report, episode_ids, advance = EpisodeReport(), [], _by_the_percent(progress)
    # What describes a run is read before that run's logs.
    files = sorted(sources, key=lambda source: PurePath(source.name).name not in _DESCRIPTIONS)
    size, done = sum(source.size for source in files) or 1, 0

    def on_record(read: int) -> None:
        advance(_READING_SHARE * (done + read) / size)

    with _garbage_collected_seldom(), new_spool() as spool:
        reading = LogReading(spool, report, encoding)
        for source in files:
            reading.read(source, on_record)
            done += source.size
        count = len(reading.ours) + sum(len(run.entries) for run in reading.runs.values())
        for position, (entry, add) in enumerate(_additions(store, reading, spool, report), start=1):
            try:
                episode_ids.append(add())
            except (InvalidInputError, NotFoundError, ConflictError) as error:
                report.skip(entry.file, Problem(entry.where, str(error), failure=True))
            advance(1 - (1 - _READING_SHARE) * (count - position) / count)
    if not (count or report.skipped) and files:
        report.skip(files[0].name, Problem("", "It describes a run, and holds no episodes."))
    return report, episode_ids


@contextmanager
def _garbage_collected_seldom() -> Iterator[None]:
    """A long episode is a million live objects, which each full collection would go through."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        # Of two imports at once, the second finds it raised, and leaves it to the first.
        if usual[0] != _OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(*usual)


def _additions(
    store: Store, reading: LogReading, spool: Spool, report: EpisodeReport
) -> Iterator[tuple[Entry, Callable[[], str]]]:
    def add_ours(entry: Entry) -> str:
        return _add(store, episode_file.read_episode(spool.get(entry.place)), report)

    def add_foreign(run: ImportedRun, entry: Entry, episode_id: str, run_id: str | None) -> str:
        if run_id is None:
            report.present += 1
            return episode_id
        recording = spool.get(entry.place)
        _add(store, run.episode(recording, episode_id, run_id), report)
        for warning in recording.warnings:
            report.warn(entry.file, replace(warning, where=entry.where))
        return episode_id

    yield from ((entry, partial(add_ours, entry)) for entry in reading.ours)
    for run in reading.runs.values():
        last = ""
        for entry, last, run_id in run.placed(store.runs):
            yield entry, partial(add_foreign, run, entry, last, run_id)
        if (run_id := store.runs.of_episodes([last]).get(last)) and run_id not in report.runs:
            report.runs.append(run_id)


def _by_the_percent(progress: Progress | None) -> Progress:
    shown = 0.0

    def advance(share: float) -> None:
        nonlocal shown
        if progress and (share >= shown + 0.01 or share >= 1):
            progress(shown := min(share, 1.0))

    return advance


def _add(store: Store, episode: Episode, report: EpisodeReport) -> str:
    try:
        stored = store.episodes.get(episode.id)
    except NotFoundError:
        store.episodes.add(episode)
        report.added += 1
        report.steps += len(episode.steps)
        return episode.id
    if episode_file.adds_nothing(episode, stored):
        report.present += 1
    elif episode_file.is_earlier_copy(stored, episode):
        store.episodes.add(episode, replace=True)
        report.updated += 1
        report.steps += len(episode.steps) - len(stored.steps)
    else:
        raise InvalidInputError("A different episode with the same id is already stored.")
    return episode.id
