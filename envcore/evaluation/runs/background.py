"""Batch runs that go on in the server while people look at other pages."""

import threading

from envcore.core.data import Json
from envcore.core.errors import PlaythroughError
from envcore.evaluation.agents.catalogue import is_model
from envcore.evaluation.runs.batch import Batch
from envcore.runtime.error_reports import told

_MODEL_CONCURRENCY = 4


class BackgroundRun:
    def __init__(self, batch: Batch, model_options: Json | None = None) -> None:
        self.batch, self.is_cancelled = batch, False
        self.error: str | None = None
        self._players = batch.players(model_options)
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.is_cancelled = True
        self.batch.halt()

    def _play(self) -> None:
        concurrency = _MODEL_CONCURRENCY if is_model(self.batch.plan.agent) else 1
        try:
            self.batch.play(self._players, concurrency, lambda episode: None)
        except PlaythroughError as error:
            self.error = told(error)
            return
        errored = (found.end_reason for found in self.batch.episodes() if found.status == "errored")
        self.error = next(errored, None)
