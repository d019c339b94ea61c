"""A selection as someone typed it, in the spellings that the store has."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from envcore import registry
from envcore.core.errors import NotFoundError
from envcore.store.episodes.search_text import folded
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store


def as_stored(store: Store, typed: Selection) -> Selection:
    """Any letter case, a task's name, or the start of a run's id. The unknown is left as it is."""
    present = store.results.combinations("env", "task_id", "split")
    env = _among(typed.env, ((row[0], row[0]) for row in present))
    tasks = (
        (spelling, task)
        for its_env, task, _ in present
        if env in (None, its_env)
        for spelling in (task, registry.reader(its_env).task_name(task))
    )
    run_id = typed.run_id
    with suppress(NotFoundError):
        run_id = run_id and store.runs.full_id(run_id)
    return replace(
        typed,
        env=env,
        task_id=_among(typed.task_id, tasks),
        split=_among(typed.split, ((row[2], row[2]) for row in present)),
        run_id=run_id,
        tag=_among(typed.tag, ((tag, tag) for tag in store.notes.all_tags())),
    )


def _among(typed: str | None, spellings: Iterable[tuple[str, str]]) -> str | None:
    known = dict(spellings)
    if typed is None or typed in known.values():
        return typed
    return next((value for name, value in known.items() if folded(name) == folded(typed)), typed)
