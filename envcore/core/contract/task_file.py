"""A scenario as a document that people can edit, and a collection of such documents."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, ConfigDict, Field

from envcore.core.data import Frozen, Json, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import (
    SPLITS,
    Collection,
    Name,
    Normalised,
    ResetOptions,
    Scenario,
    Split,
    Task,
)
from envcore.core.tools import tool_call

MAX_STEPS = 1000
OWN_TASKS = Task(
    task_id="own_tasks",
    name="your tasks",
    description="The tasks of a collection, one for each seed, in the order of their import.",
    rules="outcome",
)

Mistake = tuple[Sequence[str | int], str]
"""A place in the document, and what is wrong there."""
Choice = Literal["keep", "loosen", "drop"]


class Change(NamedTuple):
    """Something that was done in a sandbox, and what each choice adds to the task's document."""

    what: str
    additions: dict[Choice, Json]
    loosened: str = ""
    """What a loosened check asks for."""


class Part(Frozen):
    """Of a task file. Its validator is built on first use, since most runs read no task."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


def _as_a_pair(call: Any) -> Any:
    if isinstance(call, str):
        return {call: {}}
    if isinstance(call, dict) and "tool_name" in call:
        return {call["tool_name"]: call.get("arguments") or {}}
    return {name: given or {} for name, given in call.items()} if isinstance(call, dict) else call


Call = Annotated[dict[str, Json], Field(min_length=1, max_length=1), BeforeValidator(_as_a_pair)]


class TaskFile(Part):
    format: Literal[1] = 1
    env: Annotated[str, Normalised]
    name: Name = Field(description="Tells it from the other tasks of its collection")
    split: Annotated[Split, Normalised] = "train"
    request: str = Field(min_length=1, max_length=20_000)
    step_limit: int = Field(100, ge=1, le=MAX_STEPS)
    solution: list[Call] = Field(min_length=1, description="Calls that pass: `- TOOL: ARGUMENTS`")

    @classmethod
    @abstractmethod
    def sections_of(cls, scenario: Scenario) -> Json:
        """The environment's own parts of the document."""

    @classmethod
    @abstractmethod
    def changes_in(cls, sandbox: Episode) -> list[Change]: ...

    @abstractmethod
    def mistakes(self) -> Iterator[Mistake]:
        """Those that the schema cannot see, such as a name that stands for nothing."""

    @abstractmethod
    def scenario(self, seed: int, options: ResetOptions) -> Scenario: ...

    @abstractmethod
    def why_it_failed(self, episode: Episode) -> list[Mistake]:
        """The checks that the reference solution's episode does not pass."""

    @property
    def calls(self) -> list[Json]:
        return [tool_call(*pair) for call in self.solution for pair in call.items()]

    @classmethod
    def of(cls, scenario: Scenario, name: str) -> Self:
        common = cls._common(
            scenario, name, scenario.brief["task"], scenario.hidden.get("solution")
        )
        return validated(cls, common | cls.sections_of(scenario))

    @classmethod
    def from_sandbox(
        cls, sandbox: Episode, name: str, request: str, choices: Sequence[Choice]
    ) -> Self:
        calls = [step.action for step in sandbox.steps if not step.found("fault")]
        common = cls._common(sandbox.scenario, name, request, calls)
        document = common | cls.sections_of(sandbox.scenario)
        for change, choice in zip(cls.changes_in(sandbox), choices, strict=True):
            document = _merged(document, change.additions[choice])
        return validated(cls, {**document, "step_limit": min(max(2 * len(calls), 100), MAX_STEPS)})

    @staticmethod
    def _common(scenario: Scenario, name: str, request: str, calls: list[Json] | None) -> Json:
        calls = list(calls or ())
        if not calls or calls[-1]["tool_name"] != "finish":
            calls.append(tool_call("finish", {"outcome": "done"}))
        about = {field: getattr(scenario, field) for field in ("env", "split", "step_limit")}
        return {**about, "name": name, "request": request, "solution": calls}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict):
        return old | {key: _merged(old.get(key), part) for key, part in new.items()}
    return [*old, *new] if isinstance(old, list) else new


def holds_tasks(collection: Collection) -> bool:
    first = next(iter(collection.sizes()), None)
    return first is not None and "solution" in collection.item(first, 0)


def task_for(collection: Collection, seed: int, split: Split | None) -> Json:
    """Without a split, seeds go round all of them."""
    sizes = collection.sizes()
    splits = [one for one in SPLITS if one in sizes and split in (None, one)]
    if not splits:
        raise InvalidInputError(f"The collection has no {split} tasks. It has {', '.join(sizes)}.")
    position = seed % sum(sizes[one] for one in splits)
    for one in splits:
        if position < sizes[one]:
            break
        position -= sizes[one]
    return collection.item(one, position)
