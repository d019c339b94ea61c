"""Emails, their labels, and the actions and observations of email triage."""

from typing import Annotated, Literal, get_args

from pydantic import Field, ValidationInfo, field_validator

from envcore.core.data import Frozen, Json
from envcore.core.labels.label_file import read_label_set
from envcore.core.labels.label_set import LabelSet
from envcore.core.paths import DATA
from envcore.core.scenario import Name, Normalised, ResetOptions, Split, normalised

Tool = Literal["lookup_order", "check_payment", "get_user_history"]
Difficulty = Literal["easy", "medium", "hard"]

BUILT_IN_LABELS = read_label_set((DATA / "email" / "labels.yaml").read_bytes())
LABELS = BUILT_IN_LABELS.choices
TOOLS: tuple[str, ...] = get_args(Tool)
RECORD_KINDS = ("customers", "orders", "payments", "tickets")
MAX_TEXT_LENGTH = 200_000
_EXAMPLE_LENGTH = 140


class LookUp(Frozen):
    use_tool: Annotated[Tool | None, Normalised] = None
    tool_input: Json | None = None


class Moves(LookUp):
    """What an action may hold beside its labels, in the built-in tasks."""

    open: Name | None = Field(default=None, description="Task 4: the id of an email to open.")
    wait: bool | None = Field(default=None, description="Task 4: wait for the next arrival.")


class Gold(Frozen):
    """Under the built-in labels."""

    category: str | None = None
    priority: str | None = None
    department: str | None = None
    action: str | None = None
    tool: Annotated[Tool | None, Normalised] = None
    """The tool that the email calls for."""
    rationale: str | None = None

    @field_validator(*LABELS, mode="before")
    @classmethod
    def _is_a_value(cls, given: object, about: ValidationInfo) -> str | None:
        field = BUILT_IN_LABELS.field(about.field_name or "")
        return None if normalised(given) is None else field.value(given).name


class ObservedEmail(Frozen):
    email_id: Name
    subject: str = ""
    sender: str = ""
    email_text: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    difficulty: Annotated[Difficulty | None, Normalised] = None


class Message(ObservedEmail):
    """All of an email that a player may see."""

    sender_name: str = ""
    attachments: tuple[str, ...] = ()


class Email(Gold, Message):
    """An item of a mail collection: the message, its gold, and the records behind it."""

    split: Annotated[Split, Normalised] = "train"
    customers: tuple[Json, ...] = ()
    orders: tuple[Json, ...] = ()
    payments: tuple[Json, ...] = ()
    tickets: tuple[Json, ...] = ()


GOLD_FIELDS = tuple(Gold.model_fields)
_MESSAGE = Message(email_id="any").model_dump(mode="json")


class Observation(Frozen):
    current_email: ObservedEmail | None
    inbox_summary: list[str]
    remaining_emails: int
    history: list[str]
    step_count: int
    tool_result: Json | None
    clock: str | None = Field(default=None, description="Task 4: the time of day.")
    queue: list[Json] | None = Field(default=None, description="Task 4: what waits, oldest first.")
    error: Json | None = Field(default=None, description="Task 4: why the action did nothing.")


class EmailOptions(ResetOptions):
    email_id: Name | None = None
    """The email that the inbox starts with."""
    graded_only: bool = False
    """Draw only emails that have gold for the task."""


class GraderRequest(Frozen):
    action: Json
    task_id: int | str | None = None
    email_id: Name | None = None
    email_data: Json | None = None
    collection: Name | None = None
    rules: Name | None = None


def has_own_labels(brief: Json) -> bool:
    return "label_set" in brief


def label_set_of(brief: Json) -> LabelSet:
    return LabelSet.of(brief["label_set"]) if has_own_labels(brief) else BUILT_IN_LABELS


def tools_of(brief: Json) -> tuple[str, ...]:
    return () if has_own_labels(brief) else TOOLS


def message_of(email: Json) -> Json:
    """Of an item of a collection, all that a player may see."""
    shown = {field: email.get(field, default) for field, default in _MESSAGE.items()}
    shown["attachments"] = list(shown["attachments"])
    return shown


def as_example(email: Json) -> str:
    """Its first words, on one line."""
    text = " ".join((email.get("email_text") or email.get("subject", ""))[:1000].split())
    return text if len(text) <= _EXAMPLE_LENGTH else text[:_EXAMPLE_LENGTH].rstrip() + "…"
