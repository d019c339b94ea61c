"""Tidy tables: a row for each episode, each step, or each component of a step's reward."""

from collections.abc import Iterator, Sequence
from typing import Literal

from envcore.core.data import Json
from envcore.core.episode import TOKEN_COUNTS, tokens_in
from envcore.formats.table_files import Table
from envcore.store.episodes import rows
from envcore.store.store import Store

Unit = Literal["episodes", "steps", "components"]

_KEY = ("episode_id", *rows.ABOUT)
_COLUMNS = {
    "episodes": (*_KEY, *rows.OF_AN_EPISODE, "tokens", "failure_kinds", "tags", "note", "metadata"),
    "steps": (
        *(*_KEY, "step", "actor", "action", "reward", "done", "mistakes", "reasoning"),
        *(*TOKEN_COUNTS, "latency_ms", "at"),
    ),
    "components": (*_KEY, "step", "component", "value", "reason"),
}


def tidy_table(store: Store, episode_ids: Sequence[str], unit: Unit) -> Table:
    """Its rows are read as they are written, and only once."""
    read = {"episodes": rows.episode_rows, "steps": _steps, "components": _components}[unit]
    return Table(_COLUMNS[unit], read(store, episode_ids))


def _steps(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    for row in rows.step_rows(store, episode_ids):
        mistakes = [finding["kind"] for finding in row["findings"] if finding["mistake"]]
        # Attempts after the last step count with it, so that the rows add up to the episode.
        refused = row["refused"] + row["refused_at_end"] * (row["step"] == row["step_count"])
        tokens = tokens_in(attempt.get("usage") for attempt in (row, *refused))
        yield {**row, "mistakes": mistakes, **tokens}


def _components(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    for row in rows.step_rows(store, episode_ids):
        yield from ({**row, **part, "component": part["name"]} for part in row["components"])
