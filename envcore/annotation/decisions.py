"""A lead's decision on one email, given outside the Settle tab."""

from collections.abc import Mapping

from envcore.annotation.queue import Queue
from envcore.annotation.settling import settled_so_far, values_by_field
from envcore.annotation.submissions import checked_answers
from envcore.core.data import Json, quoted
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.store.annotation.items import Entry


def decide(queue: Queue, key: str, answers: Mapping[str, str], by: str) -> Json:
    """Fields that are not named keep what was decided or agreed. Returns the whole decision."""
    if queue.project.kind != "mail":
        raise InvalidInputError("Only mail is settled this way. Use the Review page.")
    if (item := queue.items([key]).get(key)) is None:
        raise NotFoundError(f"The project has no email {quoted(key)}.")
    if item.known is not None:
        raise ConflictError(
            "That email tests annotators by its known answer, so it is not settled."
        )
    labels = list(item.labels.values())
    standing = settled_so_far(item)
    decided = checked_answers(queue.project, standing | checked_answers(queue.project, answers))
    if undecided := [field for field in values_by_field(labels) if field not in decided]:
        raise InvalidInputError(
            f"Its annotators also differ on {', '.join(undecided)}. Settle that too."
        )
    queue.record([(key, Entry("decision", by, decided))])
    return decided
