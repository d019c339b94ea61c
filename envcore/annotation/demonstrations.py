"""Labelling a scenario by playing it: the episode is the label."""

from contextlib import suppress
from dataclasses import dataclass

from envcore.annotation.projects import SOLVED, WRONG_SCENARIO
from envcore.annotation.queue import Queue
from envcore.core.episode import LABELLING, Episode
from envcore.core.errors import ForbiddenError, InvalidInputError
from envcore.runtime.service import EpisodeService
from envcore.store.annotation.items import Entry, ProjectItem


@dataclass(frozen=True)
class Demonstration:
    """One annotator's work on one item."""

    service: EpisodeService
    queue: Queue
    item: ProjectItem
    annotator: str

    def attempt(self) -> Episode:
        """Their latest, or a first one."""
        attempts = [
            entry.episode_id
            for entry in self.item.log
            if entry.kind == "attempt" and entry.annotator == self.annotator and entry.episode_id
        ]
        # One from before sign-in was switched on belongs to the operator.
        with suppress(ForbiddenError):
            if attempts:
                return self.service.episode(attempts[-1])
        return self.start_again()

    def start_again(self) -> Episode:
        options = {**(self.item.subject or {}), "player": self.annotator}
        episode = self.service.start(self.queue.project.env, options, LABELLING)
        self._log(Entry("attempt", self.annotator, episode_id=episode.id))
        return episode

    def objection(self, episode: Episode) -> str | None:
        """Why an episode cannot be gold."""
        if not episode.result.success:
            return "It does not pass the checks."
        verdict = self.service.verify(episode.id)
        return None if verdict.outcome == "verified" else f"It does not verify. {verdict.message}"

    def submit(self, episode: Episode, note: str = "") -> None:
        if reason := self.objection(episode):
            raise InvalidInputError(f"This episode cannot be gold. {reason}")
        self._label(episode, SOLVED, note)

    def flag(self, episode: Episode, note: str) -> None:
        if not note.strip():
            raise InvalidInputError("Say what is wrong with the scenario.")
        self._label(self.service.stop(episode.id), WRONG_SCENARIO, note)

    def _label(self, episode: Episode, outcome: str, note: str) -> None:
        agent = self.queue.project.settings.suggest
        self._log(
            Entry(
                "label",
                self.annotator,
                {"outcome": outcome},
                ambiguous=outcome != SOLVED,
                note=note.strip(),
                suggestion={"agent": agent} if episode.assisted else None,
                seconds=(episode.steps[-1].at - episode.header.started_at).total_seconds()
                if episode.steps
                else None,
                episode_id=episode.id,
            )
        )

    def _log(self, entry: Entry) -> None:
        self.queue.record([(self.item.key, entry)])
        self.item.log.append(entry)
