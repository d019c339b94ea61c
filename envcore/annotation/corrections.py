"""Labelling an agent's step: right, or wrong with the action that is right instead."""

from dataclasses import dataclass
from functools import cached_property

from envcore import registry
from envcore.annotation.projects import choices
from envcore.annotation.queue import Queue
from envcore.core import rerun
from envcore.core.contract.environment import Environment
from envcore.core.data import Json, content_hash
from envcore.core.episode import LABELLING, Attribution, Episode, Header, Score, Step
from envcore.core.errors import InvalidInputError
from envcore.runtime.service import EpisodeService
from envcore.store.annotation.items import Entry, ProjectItem


@dataclass(frozen=True)
class Correction:
    """One annotator's work on one item. All that they see is run without gold."""

    service: EpisodeService
    queue: Queue
    item: ProjectItem
    annotator: str

    @property
    def index(self) -> int:
        return int((self.item.subject or {})["step"])

    @cached_property
    def source(self) -> Episode:
        return self.service.episode((self.item.subject or {})["episode_id"])

    @cached_property
    def step(self) -> Step:
        """The step that is judged."""
        return self._blind.steps[self.index]

    def before(self) -> Episode:
        """As it stood just before the step."""
        episode_id = content_hash([self.item.key, self.annotator])[:32]
        header = self.source.header.model_copy(update={"id": episode_id})
        steps = self._blind.steps[: self.index]
        unplayed = {"status": "open", "result": Score(), "end_reason": None, "refused_at_end": ()}
        return self._blind.model_copy(update={"header": header, "steps": steps, **unplayed})

    def trial(self, action: Json) -> tuple[Step, list[str]]:
        """What the action leads to on a fork, and why it cannot be accepted."""
        fork = rerun.fork(self._env, self._blind, self.index, Header(), self.service.store)
        try:
            step = fork.step(action)
        finally:
            fork.close(clears_away=True)
        objections = [finding.reason for finding in step.findings if finding.mistake]
        brief = self.source.scenario.brief
        if self._env.comparable(brief, step.action) == self._env.comparable(
            brief, self.step.action
        ):
            objections = ["That is the action that the agent took."]
        return step, objections

    def mark_right(self, note: str = "", seconds: float | None = None) -> None:
        self._label({"verdict": "right"}, note, seconds, None)

    def mark_wrong(
        self, failure: str, action: Json, note: str = "", seconds: float | None = None
    ) -> None:
        """The fork is stored, with the agent's action as the proposal that was corrected."""
        if failure not in (kinds := choices(self.queue.project)["failure"]):
            raise InvalidInputError(f"Choose a failure kind: {', '.join(kinds)}.")
        step, objections = self.trial(action)
        if objections:
            raise InvalidInputError(f"That action is not accepted. {' '.join(objections)}")
        by = Attribution(proposed_action=self.step.action, proposed_by=self.source.actor(self.step))
        fork = self.service.fork(self.source.id, self.index, self.annotator, LABELLING)
        self.service.step(fork.id, action, self.index, by)
        self.service.stop(fork.id, "interrupted", "It was forked to correct one step.")
        answers = {"verdict": "wrong", "failure": failure, "action": step.action}
        self._label(answers, note, seconds, fork.id)

    @property
    def _env(self) -> Environment:
        return registry.environment(self.queue.project.env)

    @cached_property
    def _blind(self) -> Episode:
        return rerun.regrade(self._env, self.source, None)

    def _label(self, answers: Json, note: str, seconds: float | None, fork_id: str | None) -> None:
        entry = Entry(
            "label",
            self.annotator,
            answers,
            note=note.strip(),
            suggestion=self.item.suggestion if self.queue.project.settings.suggest else None,
            seconds=seconds,
            episode_id=fork_id,
        )
        self.queue.record([(self.item.key, entry)])
