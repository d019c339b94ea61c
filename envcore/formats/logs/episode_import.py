"""Importing episodes from any log that we can read. The content tells the format."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO

from envcore.core.contract.files import Problem
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.formats.inputs.json_records import read_json
from envcore.formats.inputs.report import Record, Report
from envcore.formats.inputs.sources import Source, as_text
from envcore.formats.logs import atif, chat, episode_file, hackathon
from envcore.formats.logs.episode_log import read_episode_log
from envcore.formats.logs.recording import Recording
from envcore.store.store import Store

_FOREIGN: list[tuple[Callable[[Json], bool], Callable[[Json], Recording]]] = [
    (atif.is_atif, atif.read_atif),
    (lambda fields: "tool_trace" in fields, chat.read_collected),
    (lambda fields: "messages" in fields, chat.read_chat),
    (lambda fields: "episode_history" in fields, read_episode_log),
    (lambda fields: hackathon.LINES in fields, hackathon.read_lines),
]
_UNKNOWN = (
    "It is not a Playthrough episode, ATIF, OpenAI chat messages, OpenEnv results, "
    "an /episode_log reply or hackathon output."
)


@dataclass
class EpisodeReport(Report):
    steps: int = 0

    def as_json(self) -> Json:
        return {"episodes": self.added, "steps": self.steps, **super().as_json()}


def import_episodes(
    store: Store, sources: Iterable[Source], encoding: str | None = None
) -> tuple[EpisodeReport, list[str]]:
    """The report, and the ids of the files' episodes that are now in the store."""
    report, episode_ids = EpisodeReport(), []
    for source in sources:
        seen: Counter[str] = Counter()
        try:
            with source.open() as stream, as_text(stream, encoding) as text:
                for record in _records(source, text):
                    if isinstance(record, Problem):
                        report.skip(source.name, replace(record, failure=True))
                        continue
                    try:
                        episode_ids.append(_add(store, _episode(record.fields, seen), report))
                    except (InvalidInputError, NotFoundError) as error:
                        report.skip(source.name, Problem(record.where, str(error), failure=True))
        except (InvalidInputError, OSError, UnicodeError) as error:
            # A folder of logs may hold a README.
            report.skip(source.name, Problem("", str(error), failure=not source.in_folder))
    return report, episode_ids


def _records(source: Source, text: IO[str]) -> Iterator[Record | Problem]:
    first = next((line.strip() for line in text if line.strip()), None)
    if first is None:
        raise InvalidInputError("The file is empty.")
    is_json = first.startswith("{") or (first[1:].lstrip()[:1] in "{]" and first.startswith("["))
    text.seek(0)
    if not is_json and any(map(hackathon.is_tagged, text)):
        text.seek(0)
        return hackathon.episodes_in(text)
    if not is_json and source.suffix not in (".json", ".jsonl"):
        raise InvalidInputError(_UNKNOWN)
    text.seek(0)
    return read_json(source, text)


def _episode(fields: Json, seen: Counter[str]) -> Episode:
    if fields.get("format") == episode_file.FORMAT:
        return episode_file.read_episode(fields)
    read = next((read for recognises, read in _FOREIGN if recognises(fields)), None)
    if read is None:
        raise InvalidInputError(_UNKNOWN)
    # Foreign ids are missing or not unique. The same log twice in one file is two episodes.
    seen[digest := content_hash(fields)] += 1
    return read(fields).episode(content_hash([digest, seen[digest]])[:32])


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
