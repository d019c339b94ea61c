"""The tasks, and dealing an inbox for one of them."""

import random
from collections.abc import Sequence

from envcore.core.data import Json, content_hash, quoted
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.core.scenario import SPLITS, Collection, Scenario, Split, Task
from envcore.inbox.models import LABELS, RECORD_KINDS, TOOLS, Email, Gold, Message


def _task(task_id: int, name: str, emails: int, fields: int, description: str) -> Task:
    details = {"level": name, "emails": emails, "required_fields": list(LABELS)[:fields]}
    return Task(
        task_id=task_id, name=name, description=description, rules="classic", details=details
    )


SHIFT = Task(
    task_id=4,
    name="shift",
    description="Work a queue of 12 to 30 emails against the clock. Order and look-ups matter.",
    rules="outcome",
    details={"level": "shift", "emails": [12, 30], "required_fields": list(LABELS)},
)
TASKS = (
    _task(1, "easy", 3, 1, "Give each of 3 emails a category."),
    _task(2, "medium", 4, 2, "Give each of 4 emails a category and a priority."),
    _task(3, "hard", 5, 4, "Give each of 5 emails a category, priority, department and action."),
    SHIFT,
)


def is_shift(scenario: Scenario) -> bool:
    return "is_shift" in scenario.brief


def find_email(collection: Collection, email_id: str) -> Email:
    item = collection.find(email_id)
    if item is None:
        raise NotFoundError(f"email_id {quoted(email_id)} is not in the collection.")
    return Email.model_validate(item)


def deal(
    collection: Collection, count: int, seed: int, split: Split | None, first: Email | None
) -> list[Email]:
    """Up to `count` different emails of one split, starting with `first` if it is given."""
    sizes = collection.sizes()
    if not sizes:
        raise InvalidInputError("The collection has no emails.")
    if first and split not in (None, first.split):
        raise InvalidInputError(f"email_id {first.email_id!r} is not in the {split} split.")
    split = split or (first.split if first else next(name for name in SPLITS if name in sizes))
    if split not in sizes:
        raise InvalidInputError(f"The collection has no {split} split, only {', '.join(sizes)}.")
    positions = random.Random(seed).sample(range(sizes[split]), min(count, sizes[split]))
    emails = [Email.model_validate(collection.item(split, position)) for position in positions]
    if first:
        emails = [first, *(email for email in emails if email.email_id != first.email_id)]
    return emails[:count]


def inbox_scenario(
    task: Task, emails: Sequence[Email], seed: int, collection: str | None
) -> Scenario:
    required = task.details["required_fields"]
    return Scenario(
        env="email",
        task_id=task.task_id,
        seed=seed,
        split=emails[0].split,
        collection=collection,
        # Room to use every tool on every email before deciding it.
        step_limit=len(emails) * (len(TOOLS) + 1),
        brief={
            "required_fields": required,
            "emails": [
                email.model_dump(mode="json", include=set(Message.model_fields)) for email in emails
            ],
        },
        world={"desk": {"inbox": {"position": 0, "tools_used": [], "history": []}}},
        hidden={
            "gold": gold_for(emails, required),
            "records": {kind: distinct_records(emails, kind) for kind in RECORD_KINDS},
        },
    )


def gold_for(emails: Sequence[Email], required: Sequence[str]) -> dict[str, Json]:
    """An email is graded only if it has gold for every required field."""
    return {
        email.email_id: email.model_dump(include=set(Gold.model_fields))
        for email in emails
        if all(getattr(email, field) for field in required)
    }


def distinct_records(emails: Sequence[Email], kind: str) -> list[Json]:
    records = {content_hash(record): record for email in emails for record in getattr(email, kind)}
    return list(records.values())
