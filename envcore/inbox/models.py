"""Emails, their labels, and the actions and observations of email triage."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from envcore.core.data import Frozen, Json
from envcore.core.scenario import Forgiving, Name, ResetOptions, Split

Category = Literal["spam", "support", "billing", "sales", "internal"]
Priority = Literal["low", "medium", "high"]
Department = Literal["support_team", "sales_team", "finance", "ignore"]
Handling = Literal["reply", "forward", "archive", "escalate"]
Tool = Literal["lookup_order", "check_payment", "get_user_history"]
Difficulty = Literal["easy", "medium", "hard"]

LABELS: dict[str, tuple[str, ...]] = {
    "category": get_args(Category),
    "priority": get_args(Priority),
    "department": get_args(Department),
    "action": get_args(Handling),
}
TOOLS: tuple[str, ...] = get_args(Tool)
RECORD_KINDS = ("customers", "orders", "payments", "tickets")
MAX_TEXT_LENGTH = 200_000


class Labels(Frozen):
    category: Annotated[Category | None, Forgiving] = None
    priority: Annotated[Priority | None, Forgiving] = None
    department: Annotated[Department | None, Forgiving] = None
    action: Annotated[Handling | None, Forgiving] = None


class Decision(Labels):
    use_tool: Annotated[Tool | None, Forgiving] = None
    tool_input: Json | None = None


class Action(Decision):
    """Labels decide the current email. A tool with no labels looks something up."""

    open: Name | None = Field(default=None, description="Task 4: the id of an email to open.")
    wait: bool | None = Field(default=None, description="Task 4: wait for the next arrival.")


class Gold(Labels):
    tool: Annotated[Tool | None, Forgiving] = None
    """The tool that the email calls for."""
    rationale: str | None = None


class ObservedEmail(Frozen):
    email_id: Name
    subject: str = ""
    sender: str = ""
    email_text: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    difficulty: Annotated[Difficulty | None, Forgiving] = None


class Message(ObservedEmail):
    """All of an email that a player may see."""

    sender_name: str = ""
    attachments: tuple[str, ...] = ()


class Email(Gold, Message):
    """An item of a mail collection: the message, its gold, and the records behind it."""

    split: Annotated[Split, Forgiving] = "train"
    customers: tuple[Json, ...] = ()
    orders: tuple[Json, ...] = ()
    payments: tuple[Json, ...] = ()
    tickets: tuple[Json, ...] = ()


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


class GraderRequest(Frozen):
    action: Json
    task_id: int | str | None = None
    email_id: Name | None = None
    email_data: Json | None = None
    collection: Name | None = None
    rules: Name | None = None


def spoken(label: str) -> str:
    return label.replace("_", " ")
