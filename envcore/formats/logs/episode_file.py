"""Playthrough's own episode file: JSON Lines, one self-contained episode a line."""

import json
from collections.abc import Iterable, Iterator

from envcore.core.data import Json, plain, quoted, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.runtime.reply import episode_log
from envcore.runtime.visibility import visible
from envcore.store.episodes.indexing import index_of
from envcore.store.store import Store

FORMAT = "playthrough"
VERSION = 1
# These say how an episode came into one store, and mean nothing in another.
_LOCAL = {"header": {"owner", "channel"}}


def export_episodes(store: Store, episode_ids: Iterable[str]) -> Iterator[str]:
    return (episode_line(visible(store.episodes.get(episode_id))) for episode_id in episode_ids)


def episode_line(episode: Episode) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, **_portable(episode)}) + "\n"


def _portable(episode: Episode) -> Json:
    return episode.model_dump(mode="json", exclude=_LOCAL)


def read_episode(fields: Json) -> Episode:
    fields = {name: value for name, value in fields.items() if name != "format"}
    if (version := fields.pop("version", None)) != VERSION:
        raise InvalidInputError(
            f"It has format version {quoted(version)}, and this release reads version {VERSION}. "
            "Upgrade Playthrough to open a file from a newer release."
        )
    # An action at its own nesting limit lies a few levels down in an episode.
    episode = validated(Episode, plain(fields, depth=-8))
    if [step.index for step in episode.steps] != list(range(len(episode.steps))):
        raise InvalidInputError("Its steps are not numbered 0, 1, 2 and so on.")
    env = episode.scenario.env
    # Only the store where it began may carry an episode on.
    update = {
        "header": episode.header.model_copy(update={"channel": "import"}),
        "status": "interrupted" if episode.is_open else episode.status,
    }
    episode = episode.model_copy(update=update)
    try:
        episode_log(episode)
        index_of(episode)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InvalidInputError(f"Its log is not that of an {env!r} episode.") from error
    return episode


def adds_nothing(episode: Episode, stored: Episode) -> bool:
    if episode.header.origin == stored.header.origin == "foreign":
        # Its id comes from its content, and its times may be those of an import.
        return True
    return _portable(stored) == _portable(episode) or is_earlier_copy(episode, stored)


def is_earlier_copy(copy: Episode, later: Episode) -> bool:
    """Whether `copy` was saved while the episode `later` was still being played."""
    steps = [(step.at, step.action) for step in copy.steps]
    return (
        copy.scenario.withheld
        and copy.header.started_at == later.header.started_at
        and steps == [(step.at, step.action) for step in later.steps[: len(steps)]]
    )
