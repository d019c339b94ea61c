"""The built-in tasks, and finding the emails to play."""

from collections.abc import Iterable, Sequence

from envcore.core.data import Json, content_hash, quoted
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.core.scenario import SPLITS, Collection, Scenario, Split, Task
from envcore.envs.email.models import LABELS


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


def find_email(collection: Collection, email_id: str) -> Json:
    if (email := collection.find(email_id)) is None:
        raise NotFoundError(f"email_id {quoted(email_id)} is not in the collection.")
    return email


def choose_split(
    collection: Collection, asked: Split | None, first: Json | None
) -> tuple[Split, int]:
    """The split to play, and how many emails it has."""
    if not (sizes := collection.sizes()):
        raise InvalidInputError("The collection has no emails.")
    if first and asked not in (None, first["split"]):
        raise InvalidInputError(f"email_id {first['email_id']!r} is not in the {asked} split.")
    split = asked or (first["split"] if first else next(name for name in SPLITS if name in sizes))
    if split not in sizes:
        raise InvalidInputError(f"The collection has no {split} split, only {', '.join(sizes)}.")
    return split, sizes[split]


def distinct_records(lists: Iterable[Sequence[Json]]) -> list[Json]:
    records = [record for some in lists for record in some]
    # Their texts nearly always tell them apart, which is much quicker than hashing.
    texts = {frozenset([v for v in record.values() if type(v) is str]) for record in records}
    if len(texts) == len(records):
        return records
    return list({content_hash(record): record for record in records}.values())
