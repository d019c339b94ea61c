"""What an episode starts from, and the options that choose it."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Protocol, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from envcore.core.data import Frozen, Json, storable
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelSet
from envcore.core.world import Tables

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
Feedback = Literal["step", "end"]
# Seeds pass through JavaScript, whose integers are exact up to here.
MAX_SEED = 2**53 - 1
MAX_TAG_LENGTH = 40
MAX_TAGS = 20
MAX_METADATA_LENGTH = 4000

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
Name = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$")]


def normalised(label: object) -> object:
    """A label as we spell it: " Support Team" is support_team. A blank one is None."""
    if not isinstance(label, str):
        return label
    return "_".join(label.lower().replace("-", " ").split()) or None


Normalised = BeforeValidator(normalised)


def tag_name(typed: str) -> str:
    tag = " ".join(storable(typed).lower().split())
    if not 0 < len(tag) <= MAX_TAG_LENGTH:
        raise InvalidInputError(f"A tag has 1 to {MAX_TAG_LENGTH} characters.")
    return tag


class Task(Frozen):
    task_id: int | str
    name: str
    description: str
    rules: str
    """The rules that apply unless a reset names others."""
    graded: bool = True
    details: Json = Field(default_factory=dict)
    """Further public facts, listed by `/tasks`."""


class Grouping(Frozen):
    """The options that group and mark an episode, and change nothing in it."""

    run_id: Name | None = None
    tags: Annotated[
        tuple[Annotated[str, AfterValidator(tag_name)], ...], Field(max_length=MAX_TAGS)
    ] = ()
    metadata: Json | None = None

    @field_validator("tags", mode="before")
    @classmethod
    def _text_is_split_at_commas(cls, tags: Any) -> Any:
        return (
            [tag for tag in tags.split(",") if tag.strip()] if isinstance(tags, str) else tags or ()
        )

    @field_validator("metadata")
    @classmethod
    def _is_short(cls, metadata: Json | None) -> Json | None:
        if metadata and len(json.dumps(metadata, ensure_ascii=False)) > MAX_METADATA_LENGTH:
            raise ValueError(f"As JSON it has at most {MAX_METADATA_LENGTH:,} characters.")
        return metadata or None


class ResetOptions(Grouping):
    """The options of every environment; each may add its own."""

    task_id: int | str | None = None
    seed: Seed | None = None
    split: Annotated[Split | None, Normalised] = None
    collection: Name | None = None
    rules: Name | None = None
    sparse: bool = False
    feedback: Annotated[Feedback | None, Normalised] = None
    """With `end`, the player learns how it did only when the episode is over."""
    player: Name | None = None
    episode_id: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _integer_episode_id_names_a_task(cls, options: Any) -> Any:
        if isinstance(options, dict) and type(options.get("episode_id")) is int:
            task_id = options.get("task_id") or options["episode_id"]
            return {**options, "episode_id": None, "task_id": task_id}
        return options


class Scenario(Frozen):
    """Plain data: with it and the rules, a list of actions gives the whole episode."""

    env: Name
    task_id: int | Name
    seed: Seed
    split: Split
    collection: Name | None = None
    gold_version: int | None = None
    """Which of the collection's published versions of gold it is graded by."""
    step_limit: int = Field(ge=1)
    brief: Json
    """What the player may know from the start."""
    world: Tables
    """The state at step 0."""
    hidden: Json
    """The answers, and whatever else a player must not see."""
    # Left out where it is "step", so that such a scenario keeps the hash that it was stored under.
    feedback: Feedback = Field(default="step", exclude_if=lambda value: value == "step")
    withheld: bool = False
    """True in a copy that has had its secrets taken out, and so cannot be run."""


class Collection(Protocol):
    """Items, such as emails, from which scenarios are made. Each has a key and a split."""

    gold_version: int | None
    label_set: LabelSet | None
    """Its own labels. Without any, it has its environment's."""

    def sizes(self) -> Mapping[Split, int]:
        """How many items each split has. Empty splits are left out."""

    def item(self, split: Split, position: int) -> Json: ...

    def with_gold(self, split: Split) -> Iterator[Json]:
        """Those that have any, in order."""
        ...

    def find(self, key: str) -> Json | None: ...

    def __iter__(self) -> Iterator[Json]: ...
