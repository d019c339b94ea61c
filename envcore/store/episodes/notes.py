"""People's tags and notes on episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from envcore.core.data import quoted, storable
from envcore.core.errors import NotFoundError, TooLargeError
from envcore.core.scenario import tag_name
from envcore.store.database import Database
from envcore.store.tables import notes, tags

MAX_NOTE_LENGTH = 5000


@dataclass
class EpisodeNote:
    tags: list[str] = field(default_factory=list)
    note: str = ""


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def on(self, episode_ids: Sequence[str]) -> dict[str, EpisodeNote]:
        found = {episode_id: EpisodeNote() for episode_id in episode_ids}
        with self._database.reading() as connection:
            tagged = tags.select().where(tags.c.episode_id.in_(found)).order_by(tags.c.tag)
            for episode_id, tag in connection.execute(tagged):
                found[episode_id].tags.append(tag)
            noted = notes.select().where(notes.c.episode_id.in_(found))
            for episode_id, note in connection.execute(noted):
                found[episode_id].note = note
        return found

    def all_tags(self) -> list[str]:
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(tags.c.tag).distinct().order_by(tags.c.tag)))

    def tagged(self, typed: str) -> set[str]:
        query = sa.select(tags.c.episode_id).filter_by(tag=tag_name(typed))
        with self._database.reading() as connection:
            if found := set(connection.scalars(query)):
                return found
        raise NotFoundError(f"No episode has the tag {quoted(typed)}.")

    def tag(self, episode_ids: Iterable[str], typed: str) -> None:
        tag = tag_name(typed)
        if rows := [{"episode_id": episode_id, "tag": tag} for episode_id in episode_ids]:
            with self._database.writing() as connection:
                connection.execute(self._database.insert_if_new(tags), rows)

    def replace(self, episode_id: str, given: EpisodeNote) -> None:
        spelled, note = set(map(tag_name, given.tags)), storable(given.note).strip()
        if len(note) > MAX_NOTE_LENGTH:
            raise TooLargeError(f"A note has at most {MAX_NOTE_LENGTH:,} characters.")
        with self._database.writing() as connection:
            for table in (tags, notes):
                connection.execute(table.delete().filter_by(episode_id=episode_id))
            for tag in spelled:
                connection.execute(tags.insert(), {"episode_id": episode_id, "tag": tag})
            if note:
                connection.execute(notes.insert(), {"episode_id": episode_id, "note": note})
