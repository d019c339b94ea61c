"""Copying SQLite's write-ahead log into its file, in a thread of its own.

SQLite would have a step do it now and then, which held up all the others for up to 0.1 s.
"""

import sqlite3
import threading
from contextlib import closing, suppress

from envcore.store.waiting import Lock

# About 150 inbox episodes, and half of what `engines` lets the log grow to.
_EVERY_ROWS = 3000
_WAITS_SECONDS = 0.05


class Checkpoints:
    def __init__(self, path: str, writers: Lock) -> None:
        self._path, self._writers = path, writers
        self._rows_at_last = 0
        self._thread: threading.Thread | None = None

    def start_if_due(self, rows_written: int) -> None:
        if abs(rows_written - self._rows_at_last) < _EVERY_ROWS:
            return
        if not (self._thread and self._thread.is_alive()):
            self._rows_at_last = rows_written
            # A program that is exiting can start no thread.
            with suppress(RuntimeError):
                (thread := threading.Thread(target=self._copy, name="checkpoint")).start()
                self._thread = thread

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _copy(self) -> None:
        # If it fails, all stays in the log, and SQLite copies that once it is long.
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(self._path, timeout=_WAITS_SECONDS)) as connection,
        ):
            # The second time, only what was written during the first.
            for _ in range(2):
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            # The log starts again from its beginning only if nothing is written meanwhile.
            if self._writers.acquire(True, _WAITS_SECONDS):
                try:
                    connection.execute("PRAGMA wal_checkpoint(FULL)").fetchall()
                finally:
                    self._writers.release()
