"""Playthrough's own episode file: JSON Lines, one self-contained episode a line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from envcore import registry
from envcore.core.data import Json, plain, quoted, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.core.files import Problem
from envcore.formats.json_records import read_json
from envcore.formats.report import Report
from envcore.formats.sources import Source, as_text
from envcore.play.reply import episode_log
from envcore.play.visibility import visible
from envcore.store.store import Store

FORMAT = "playthrough"
VERSION = 1
# These say how an episode came into one store, and mean nothing in another.
_LOCAL = {"header": {"owner", "channel"}}


@dataclass
class EpisodeReport(Report):
    steps: int = 0

    def as_json(self) -> Json:
        return {"episodes": self.added, "steps": self.steps, **super().as_json()}


def export_episodes(store: Store, episode_ids: Iterable[str]) -> Iterator[str]:
    for episode_id in episode_ids:
        episode = visible(store.episodes.get(episode_id))
        yield json.dumps({"format": FORMAT, "version": VERSION, **_portable(episode)}) + "\n"


def import_episodes(store: Store, sources: Iterable[Source]) -> tuple[EpisodeReport, list[str]]:
    """The report, and the ids of the files' episodes that are now in the store."""
    report, episode_ids = EpisodeReport(), []
    for source in sources:
        try:
            if not source.size:
                raise InvalidInputError("The file is empty.")
            with source.open() as stream, as_text(stream) as text:
                for record in read_json(source, text):
                    if isinstance(record, Problem):
                        problem = Problem(record.where, record.reason, record.detail, failure=True)
                        report.skip(source.name, problem)
                        continue
                    try:
                        episode_ids.append(_add(store, _episode(record.fields), report))
                    except (InvalidInputError, NotFoundError) as error:
                        report.skip(source.name, Problem(record.where, str(error), failure=True))
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=True))
    return report, episode_ids


def _portable(episode: Episode) -> Json:
    return episode.model_dump(mode="json", exclude=_LOCAL)


def _episode(fields: Json) -> Episode:
    fields = dict(fields)
    if fields.pop("format", None) != FORMAT:
        raise InvalidInputError("It is not a Playthrough episode.")
    if (version := fields.pop("version", None)) != VERSION:
        raise InvalidInputError(
            f"It has format version {quoted(version)}, and this release reads version {VERSION}. "
            "Upgrade Playthrough to open a file from a newer release."
        )
    # An action at its own nesting limit lies a few levels down in an episode.
    episode = validated(Episode, plain(fields, depth=-8))
    if [step.index for step in episode.steps] != list(range(len(episode.steps))):
        raise InvalidInputError("Its steps are not numbered 0, 1, 2 and so on.")
    env = registry.environment(episode.scenario.env)
    # Only the store where it began may carry an episode on.
    update = {
        "header": episode.header.model_copy(update={"channel": "import"}),
        "status": "interrupted" if episode.is_open else episode.status,
    }
    episode = episode.model_copy(update=update)
    try:
        episode_log(episode)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InvalidInputError(f"Its log is not that of an {env.name!r} episode.") from error
    return episode


def _add(store: Store, episode: Episode, report: EpisodeReport) -> str:
    try:
        stored = store.episodes.get(episode.id)
    except NotFoundError:
        store.episodes.add(episode)
        report.added += 1
        report.steps += len(episode.steps)
        return episode.id
    if _portable(stored) == _portable(episode) or _is_earlier_copy(episode, stored):
        report.present += 1
    elif _is_earlier_copy(stored, episode):
        store.episodes.add(episode, replace=True)
        report.updated += 1
        report.steps += len(episode.steps) - len(stored.steps)
    else:
        raise InvalidInputError("A different episode with the same id is already stored.")
    return episode.id


def _is_earlier_copy(copy: Episode, later: Episode) -> bool:
    """Whether `copy` was saved while the episode `later` was still being played."""
    steps = [(step.at, step.action) for step in copy.steps]
    return (
        copy.scenario.withheld
        and copy.header.started_at == later.header.started_at
        and steps == [(step.at, step.action) for step in later.steps[: len(steps)]]
    )
