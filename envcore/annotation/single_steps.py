"""Labelling one step on the spot, as someone comes upon it in Replay or Compare."""

from envcore.annotation.corrections import StepJudgement
from envcore.annotation.projects import step_item, why_not_labelled
from envcore.annotation.queue import Queue, record_in
from envcore.core.errors import ConflictError, NotFoundError
from envcore.runtime.service import EpisodeService
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Project, Settings


class SingleStep(StepJudgement):
    """An environment's such labels share a project, which hands nothing out."""

    def __init__(
        self, service: EpisodeService, episode_id: str, index: int, annotator: str
    ) -> None:
        service.caller.require("manage")
        super().__init__(service, episode_id, index, annotator)
        if reason := why_not_labelled(self.source):
            raise ConflictError(reason)
        if not 0 <= index < len(self.source.steps):
            raise NotFoundError(f"That episode has no step {index + 1:,}.")

    def project(self) -> Project | None:
        """There is none until a step has been labelled."""
        wanted = (self._project_name, "steps", self.source.scenario.env)
        projects = self.service.store.projects.all()
        return next((one for one in projects if (one.name, one.kind, one.env) == wanted), None)

    def standing_label(self) -> Entry | None:
        """The annotator's own."""
        if (project := self.project()) is None:
            return None
        queue = Queue(self.service.store, project)
        item = queue.items([self.key]).get(self.key)
        return item.labels.get(queue.spelling(self.annotator)) if item else None

    @property
    def _project_name(self) -> str:
        return f"Steps labelled in Replay, {self.source.scenario.env}"

    def _record(self, entry: Entry) -> None:
        store, settings = self.service.store, Settings(overlap=1, is_open=False)
        new = [step_item(self.source, self.index)]
        if project := self.project():
            store.projects.add_items(project, new)
        else:
            env = self.source.scenario.env
            project = store.projects.add(self._project_name, "steps", env, settings, new)
        with label_log.writing(store.database, project) as writer:
            record_in(writer, [(self.key, entry)], imported=True)
