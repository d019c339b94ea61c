"""Tasks as YAML files: writing them, and reading and proving them before they are stored."""

from collections.abc import Sequence
from pathlib import PurePath

import yaml
from pydantic import ValidationError

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.contract.files import Item, Problem
from envcore.core.contract.task_file import MAX_STEPS, OWN_TASKS, Mistake, TaskFile, holds_tasks
from envcore.core.data import Json, plain, problem_in_words, quoted
from envcore.core.engine import Engine
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Scenario, normalised
from envcore.core.yaml_text import Document
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import MEGABYTE, Progress, Source, as_text
from envcore.store.collections import collection_name
from envcore.store.store import Store

MAX_TASK_BYTES = 2 * MEGABYTE
_MOST_MISTAKES = 5
# What a reader looks for comes first, and the long world last.
_LAST = ("solution", "world")
_HEADER = (
    "# A Playthrough task. `playthrough export task-schema --env {env}` describes each field.\n"
)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def with_task_files() -> dict[str, Environment]:
    return {env.name: env for env in registry.environments() if env.task_file}


def task_file_of(env: object) -> type[TaskFile]:
    found = with_task_files().get(str(normalised(env)))
    if not (found and found.task_file):
        raise InvalidInputError(
            f"env should be one of {', '.join(with_task_files())}, not {quoted(env)}."
        )
    return found.task_file


def as_document(task: TaskFile) -> Json:
    return {
        "format": task.format,
        **task.model_dump(mode="json", exclude_defaults=True, by_alias=True),
    }


def task_text(task: TaskFile) -> str:
    document = as_document(task)
    ordered = {key: document[key] for key in (*(k for k in document if k not in _LAST), *_LAST)}
    text = yaml.dump(ordered, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return _HEADER.format(env=task.env) + text


def read_task(text: str, name: str) -> TaskFile:
    """`name` serves where the file gives none. Raises with the place of each mistake."""
    document = Document(text, typed=True)
    if not isinstance(document.value, dict) or "env" not in document.value:
        raise InvalidInputError(f"A task file starts with `env: {' or '.join(with_task_files())}`.")
    try:
        task = task_file_of(document.value["env"]).model_validate(
            plain({"name": name, **document.value})
        )
    except ValidationError as error:
        mistakes: Sequence[Mistake] = [
            (detail["loc"], problem_in_words({**detail, "loc": detail["loc"][-1:]}))
            for detail in error.errors()
        ]
    else:
        if not (mistakes := flaws(task)):
            return task
    shown = (
        f"Line {document.line_of(path)}{_place(path)}: {text}"
        for path, text in mistakes[:_MOST_MISTAKES]
    )
    more = f" And {len(mistakes) - _MOST_MISTAKES} more." * (len(mistakes) > _MOST_MISTAKES)
    raise InvalidInputError(" ".join(shown) + more)


def flaws(task: TaskFile) -> list[Mistake]:
    """Its own mistakes, or else what running it shows."""
    if len(task.solution) > MAX_STEPS:
        return [(("solution",), f"It is over the limit of {MAX_STEPS:,} calls.")]
    if mistakes := list(task.mistakes()):
        return mistakes
    env = registry.environment(task.env)
    scenario = task.scenario(0, env.options())
    solved = _played(env, scenario, task.calls)
    if not solved.result.success:
        errors = (step for step in solved.steps if step.found("invalid") or step.found("denied"))
        refused = [
            (("solution", s.index), f"This call fails. {s.observation['error']['message']}")
            for s in errors
        ]
        if solved.status != "finished":
            return [*refused, (("solution",), "The reference solution does not end with finish.")]
        if solved.steps[-1].action["tool_name"] != "finish":
            return [(("step_limit",), "The reference solution needs more steps.")]
        return [*refused[:1], *task.why_it_failed(solved)]
    for agent in env.constants(OWN_TASKS, [scenario]).values():
        idle = _played(env, scenario, [agent({}) or {}])
        # Where all that is asked is to refuse, that is what the solution does too.
        if idle.result.success and idle.steps[0].action["arguments"]["outcome"] != "cannot":
            return [(("checks",), "Doing nothing passes these checks. Add one that needs work.")]
    return []


def import_tasks(
    store: Store,
    sources: Sequence[Source],
    name: str,
    progress: Progress | None = None,
    encoding: str | None = None,
) -> Report:
    """Each task goes into the collection of that name in its own environment."""
    name, report = collection_name(name), Report()
    for number, source in enumerate(sources):
        try:
            source.require_at_most(MAX_TASK_BYTES)
            with source.open() as stream, as_text(stream, encoding) as text:
                task = read_task(text.read(), PurePath(source.name).stem)
            is_new = store_task(store, task, name)
            report.added += is_new
            report.present += not is_new
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=True))
        if progress:
            progress((number + 1) / len(sources))
    return report


def store_task(store: Store, task: TaskFile, name: str) -> bool:
    """False if it is there already."""
    name, existing = collection_name(name), store.collections.find(task.env, name.strip())
    if existing and not holds_tasks(existing):
        raise InvalidInputError(f"The collection {quoted(name)} holds something else than tasks.")
    item = Item(task.name, task.split, as_document(task))
    if stored := existing and existing.some([item.key]).get(item.key):
        if stored.content != item.content:
            raise InvalidInputError(
                f"The collection has another task named {quoted(task.name)}, which was kept. "
                "Change this one's name, or import it into a new collection."
            )
        return False
    store.collections.merge(task.env, name, [item])
    return True


def _played(env: Environment, scenario: Scenario, calls: Sequence[Json]) -> Episode:
    engine = Engine(env, scenario, env.rules(OWN_TASKS))
    for call in calls:
        if engine.episode.is_open:
            engine.step(call)
    return engine.episode


def _place(path: Sequence[str | int]) -> str:
    """Items are counted from 1, as lines are."""
    parts = [f"item {part + 1}" if isinstance(part, int) else part[:60] for part in path]
    return f" ({' > '.join(parts)})" if parts else ""
