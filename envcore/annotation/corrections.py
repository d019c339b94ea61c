"""Labelling an agent's step: right, or wrong with the action that is right instead."""

from abc import ABC, abstractmethod
from functools import cached_property

from envcore import registry
from envcore.annotation import unchecked
from envcore.annotation.projects import step_faults
from envcore.annotation.queue import Queue
from envcore.core import rerun
from envcore.core.data import Json, content_hash
from envcore.core.episode import LABELLING, Attribution, Episode, Header, Score, Step
from envcore.core.errors import InvalidInputError, ServerError
from envcore.runtime.service import EpisodeService
from envcore.store.annotation.items import Entry, ProjectItem


class StepJudgement(ABC):
    """One annotator's work on one step. All that they see is run without gold."""

    def __init__(
        self, service: EpisodeService, episode_id: str, index: int, annotator: str
    ) -> None:
        self.service, self.annotator = service, annotator
        self.source, self.index = service.episode(episode_id), index
        self._reader = registry.reader(self.source.scenario.env)

    @property
    def key(self) -> str:
        """Of the step as a project's item."""
        return f"{self.source.id}/{self.index}"

    @property
    def is_recording(self) -> bool:
        return self.source.header.origin == "foreign"

    @property
    def failure_kinds(self) -> tuple[str, ...]:
        return step_faults(self._reader.name)

    @property
    def suggestion(self) -> Json | None:
        """The one that the annotator is shown."""
        return None

    @cached_property
    def step(self) -> Step:
        """The step that is judged."""
        return self._blind.steps[self.index]

    def before(self) -> Episode:
        """As it stood just before the step."""
        episode_id = content_hash([self.key, self.annotator])[:32]
        header = self.source.header.model_copy(update={"id": episode_id})
        steps = self._blind.steps[: self.index]
        unplayed = {"status": "open", "result": Score(), "end_reason": None, "refused_at_end": ()}
        return self._blind.model_copy(update={"header": header, "steps": steps, **unplayed})

    def trial(self, action: Json) -> tuple[Step, list[str]]:
        """What the action leads to on a fork, and why it cannot be accepted."""
        step = self._run(action)
        objections = [finding.reason for finding in step.findings if finding.mistake]
        brief = self.source.scenario.brief
        given, taken = (self._reader.comparable(brief, one.action) for one in (step, self.step))
        return step, ["That is the action that the agent took."] if given == taken else objections

    def mark_right(self, note: str = "", seconds: float | None = None) -> None:
        self._label({"verdict": "right"}, note, seconds, None)

    def mark_wrong(
        self, failure: str, action: Json, note: str = "", seconds: float | None = None
    ) -> None:
        """The fork is stored, with the agent's action as the proposal that was corrected."""
        if failure not in self.failure_kinds:
            raise InvalidInputError(f"Choose a failure kind: {', '.join(self.failure_kinds)}.")
        step, objections = self.trial(action)
        if objections:
            raise InvalidInputError(f"That action is not accepted. {' '.join(objections)}")
        by = Attribution(proposed_action=self.step.action, proposed_by=self.source.actor(self.step))
        answers = {"verdict": "wrong", "failure": failure, "action": step.action}
        if step.found(unchecked.UNCHECKED):
            answers["correction"] = unchecked.UNCHECKED
            fork = unchecked.fork(self.source, step.model_copy(update={"by": by}), self.annotator)
            self.service.store.episodes.add(fork)
        else:
            fork = self.service.fork(self.source.id, self.index, self.annotator, LABELLING)
            self.service.step(fork.id, action, self.index, by)
            self.service.stop(fork.id, "interrupted", unchecked.ONE_STEP)
        self._label(answers, note, seconds, fork.id)

    @abstractmethod
    def _record(self, entry: Entry) -> None: ...

    def _run(self, action: Json) -> Step:
        if self.is_recording:
            return unchecked.step(self.index, action, "The episode was recorded elsewhere.")
        env = registry.environment(self._reader.name)
        try:
            fork = rerun.fork(env, self._blind, self.index, Header(), self.service.store)
        except (rerun.DivergedError, ServerError) as error:
            if self.source.header.origin != "remote":
                raise
            return unchecked.step(self.index, env.checked(self.source.scenario, action), str(error))
        try:
            return fork.step(action)
        finally:
            fork.close(clears_away=True)

    @cached_property
    def _blind(self) -> Episode:
        if self.is_recording:
            return self.source
        return rerun.regrade(registry.environment(self._reader.name), self.source, None)

    def _label(self, answers: Json, note: str, seconds: float | None, fork_id: str | None) -> None:
        facts: Json = {"suggestion": self.suggestion, "seconds": seconds, "episode_id": fork_id}
        self._record(Entry("label", self.annotator, answers, note=note.strip(), **facts))


class Correction(StepJudgement):
    """Of a step that a project's queue has handed out."""

    def __init__(
        self, service: EpisodeService, queue: Queue, item: ProjectItem, annotator: str
    ) -> None:
        subject = item.subject or {}
        super().__init__(service, subject["episode_id"], int(subject["step"]), annotator)
        self.queue, self.item = queue, item

    @property
    def suggestion(self) -> Json | None:
        return self.item.suggestion if self.queue.project.settings.suggest else None

    def _record(self, entry: Entry) -> None:
        self.queue.record([(self.item.key, entry)])
