"""A challenge: one scenario for a room. It is a run, and each entry is one of its episodes.

The agents play first, so the run's first episode says what the scenario is.
"""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass

from envcore import registry
from envcore.core.contract.environment import BUILT_IN_AGENTS
from envcore.core.data import content_hash, quoted, storable
from envcore.core.episode import CHALLENGE, Episode, Score, is_challenge
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import CHANNEL
from envcore.runtime.access import GUEST_MARK
from envcore.runtime.player_names import DASHBOARD
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import given_or_drawn
from envcore.store.episodes.listings import Summary
from envcore.store.store import Store

LONGEST_NAME = 24
# No vowels, so that no code is a word, and nothing that is easily misread.
_CODE_LETTERS, _CODE_LENGTH = "bcdfghjkmnpqrstvwxz", 4
_CLOSED, _REMOVED = "closed", "removed"


@dataclass(frozen=True)
class Entry:
    episode_id: str
    name: str
    is_agent: bool
    score: float | None
    """None while it is being played."""
    place: int | None
    """Among the people. Equal scores share one."""


class Challenge:
    def __init__(self, service: EpisodeService, code: str) -> None:
        self._service, self._store = service, service.store
        self.code = storable(code).strip().lower()[:100]
        self.run_id = CHALLENGE + self.code
        if not (first := self._store.runs.episodes(self.run_id, limit=1)):
            raise NotFoundError(f"There is no challenge {quoted(code)}. Check the link.")
        (self.host,) = self._store.listings.named([first[0].id])

    @classmethod
    def open(
        cls, service: EpisodeService, env: str, task_id: int | str, seed: int | None, rival: str
    ) -> "Challenge":
        """`rival` is the agent that the room plays against. A model plays in the background."""
        service.caller.require("manage")
        code, taken = "", ("", *codes_in(service.store))
        while code in taken:
            code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
        options = {"task_id": task_id, "seed": given_or_drawn(seed)}
        others = (name for name in registry.environment(env).agents if name != "noop")
        for agent in dict.fromkeys((rival, *others)):
            player = players_of(agent, service.store, env=env)(0)
            episode = service.start(env, {**options, "player": agent}, CHANNEL, CHALLENGE + code)
            if agent in BUILT_IN_AGENTS:
                play_on(service, episode.id, player)
            else:
                threading.Thread(
                    target=play_on, args=(service, episode.id, player), daemon=True
                ).start()
        return cls(service, code)

    @property
    def is_closed(self) -> bool:
        return _CLOSED in self._store.notes.on([self.host.id])[self.host.id].tags

    def close(self) -> None:
        """To new entries. Those who are playing can finish."""
        self._service.caller.require("manage")
        self._store.notes.tag([self.host.id], _CLOSED)

    def own_entry(self) -> str | None:
        """The episode of a caller who has entered."""
        entered = self._store.listings.named([self._entry_id("")])
        if entered and _is_removed(entered[0]):
            raise ConflictError("The presenter has removed your entry.")
        return entered[0].id if entered else None

    def enter(self, typed: str) -> str:
        """Each visitor has one try, and gets the same episode if they ask again."""
        if episode_id := self.own_entry():
            return episode_id
        name = "".join(filter(str.isprintable, " ".join(storable(typed).split())))
        if not 0 < len(name) <= LONGEST_NAME:
            raise InvalidInputError(f"Give a name of 1 to {LONGEST_NAME} characters.")
        if self.is_closed:
            raise ConflictError("This challenge takes no more entries.")
        taken = {_shown(row.player).casefold() for row in self._store.listings.of_run(self.run_id)}
        if name.casefold() in taken | {_REMOVED}:
            raise ConflictError("That name is taken. Choose another.")
        scenario, episode_id = self._store.episodes.get(self.host.id).scenario, self._entry_id(name)
        options = scenario.model_dump(include={"task_id", "seed"})
        options |= {"player": name, "episode_id": episode_id}
        # The form may have been sent twice.
        with suppress(ConflictError):
            self._service.start(scenario.env, options, DASHBOARD, self.run_id)
        return episode_id

    def remove(self, episode_id: str) -> None:
        """The name goes from every page. The episode stays, so its player cannot enter again."""
        self._service.caller.require("manage")
        episode = self._service.episode(episode_id)
        if episode.header.run_id != self.run_id or episode.header.channel != DASHBOARD:
            raise InvalidInputError("That is not a person's entry in this challenge.")
        episode = self._service.stop(episode_id, "interrupted")
        nameless = {
            "header": episode.header.model_copy(update={"player": _REMOVED}),
            # Each server process notices a change of status, and drops its copy with the name.
            "status": "errored",
            "end_reason": "The presenter removed this entry.",
            "result": Score(),
        }
        self._store.episodes.add(episode.model_copy(update=nameless), replace=True)

    def entries(self) -> list[Entry]:
        """The best first, and those still playing last."""
        rows = [row for row in self._store.listings.of_run(self.run_id) if not _is_removed(row)]
        rows.sort(key=lambda row: (row.score is None, -(row.score or 0)))
        scores = [row.score for row in rows if row.channel == DASHBOARD]
        return [
            Entry(
                row.id,
                _shown(row.player),
                is_agent := row.channel != DASHBOARD,
                row.score,
                None if is_agent or row.score is None else scores.index(row.score) + 1,
            )
            for row in rows
        ]

    def episodes_of_people(self) -> list[Episode]:
        return [self._store.episodes.get(e.episode_id) for e in self.entries() if not e.is_agent]

    def _entry_id(self, name: str) -> str:
        """Where several people are one caller, such as on the presenter's machine, names tell."""
        caller = self._service.caller
        is_shared = caller.is_unidentified or caller.role == "admin"
        return content_hash([self.run_id, caller.name, name.casefold() * is_shared])[:32]


def codes_in(store: Store) -> list[str]:
    """The newest first."""
    return [run.removeprefix(CHALLENGE) for run in store.runs.outlines() if is_challenge(run)]


def _is_removed(row: Summary) -> bool:
    return row.player == _REMOVED


def _shown(player: str) -> str:
    return player.removesuffix(GUEST_MARK)
