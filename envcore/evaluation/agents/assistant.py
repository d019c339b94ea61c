"""An agent beside a person in one episode. It works in a thread, so no page ever waits for it."""

import threading
from typing import Literal

from envcore.core.data import Json
from envcore.core.episode import REJECTED, Attribution, Refusal
from envcore.core.errors import ConflictError, PlaythroughError
from envcore.evaluation.agents.autoplay import take_turn
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.agents.player import AgentError, Player, Turn, ask
from envcore.runtime.service import EpisodeService

Job = Literal["suggest", "step", "run"]

_REPEATED = "It has only the action that you rejected. Take this step, or ask another agent."


class Assistant:
    """What it knows is about one step, and lapses when anyone takes that step."""

    def __init__(self, service: EpisodeService, episode_id: str) -> None:
        self._service, self._episode_id = service, episode_id
        self._player: Player | None = None
        self._thread: threading.Thread | None = None
        self._pausing = threading.Event()
        self._lock = threading.RLock()
        self._step_count = -1
        self._proposal: Turn | None = None
        self._refused: tuple[Refusal, ...] = ()
        self.job: Job | None = None
        self.error: str | None = None

    @property
    def agent_name(self) -> str | None:
        return self._player.name if self._player else None

    @property
    def is_pausing(self) -> bool:
        return self._pausing.is_set()

    def proposal(self, step_count: int) -> Turn | None:
        return self._proposal if step_count == self._step_count else None

    def refused(self, step_count: int) -> tuple[Refusal, ...]:
        return self._refused if step_count == self._step_count else ()

    def problem(self, step_count: int) -> str | None:
        """Why the agent could not take or propose that step."""
        return self.error if step_count == self._step_count else None

    def begin(self, job: Job, agent: str, expected: int) -> None:
        """Start work on the step after `expected` steps. While at work, it takes no more."""
        with self._lock:
            if self.job:
                return
            episode = self._service.episode(self._episode_id)
            if len(episode.steps) != expected or not episode.is_open:
                raise ConflictError("The episode has moved on, so the agent did not step.")
            if self._player is None or self._player.name != agent:
                env, collection = episode.scenario.env, episode.scenario.collection
                players = players_of(agent, self._service.store, collection, env=env)
                self._player, self._proposal = players(0), None
            self._move_to(expected)
            self.job, self.error = job, None
            self._pausing.clear()
            self._thread = threading.Thread(
                target=self._work, args=(self._player, job), daemon=True
            )
            self._thread.start()

    def wait(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def pause(self) -> None:
        """An answer that is on its way becomes a proposal."""
        self._pausing.set()

    def accept(self, expected: int) -> None:
        with self._lock:
            if turn := self.proposal(expected):
                if turn.action is None:
                    take_turn(self._service, self._episode_id, turn, expected)
                else:
                    by = turn.by.model_copy(update=_proposed(turn))
                    self._service.move(self._episode_id, turn.action, expected, by)

    def reject(self, expected: int) -> None:
        """No agent may then take that action at this step. The step's log keeps the proposal."""
        with self._lock:
            if turn := self.proposal(expected):
                self._proposal, self._refused = None, turn.not_played(REJECTED)

    def has_a_part_in(self, step_count: int) -> bool:
        said = self.proposal(step_count) or self.refused(step_count) or self.problem(step_count)
        return bool(self.job or said)

    def attribution(self, step_count: int) -> Attribution:
        """For the person's own step. In the face of a proposal it is a correction."""
        with self._lock:
            if turn := self.proposal(step_count):
                return turn.by.model_copy(update={**_proposed(turn), "actor": None})
            return Attribution(refused=self.refused(step_count))

    def _move_to(self, step_count: int) -> None:
        with self._lock:
            if step_count != self._step_count:
                self._step_count, self._proposal, self._refused = step_count, None, ()

    def _work(self, player: Player, job: Job) -> None:
        try:
            while self._took_a_step(player, job) and job == "run" and not self.is_pausing:
                pass
        except PlaythroughError as error:
            self.error = str(error)
            if isinstance(error, AgentError) and error.attempts:
                self._refused = error.attempts
        finally:
            self.job = None

    def _took_a_step(self, player: Player, job: Job) -> bool:
        episode = self._service.episode(self._episode_id)
        count = len(episode.steps)
        if not episode.is_open:
            return False
        self._move_to(count)
        turn = self.proposal(count) or ask(player, episode, self.refused(count))
        with self._lock:
            if not self._service.store.episodes.is_current(episode):
                return False
            self._refused = turn.by.refused
            if turn.gave_up:
                # The episode is the person's, so an agent that fails does not end it.
                self.error = f"No usable action came. {turn.by.refused[-1].reason}"
                return False
            if turn.by.has_rejected(turn.action):
                # The log has it already, so it is kept again only for what it cost.
                if turn.by.usage or turn.by.calls:
                    self._refused = turn.not_played(REJECTED)
                self.error = _REPEATED
                return False
            if job == "suggest" or self.is_pausing:
                self._proposal = turn
                return False
            take_turn(self._service, episode.id, turn, count)
            return True


def _proposed(turn: Turn) -> Json:
    return {"proposed_action": turn.action, "proposed_by": turn.by.actor}
