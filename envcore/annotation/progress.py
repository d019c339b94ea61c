"""How each annotator is getting on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import median

from envcore.store.annotation.items import ProjectItem, Tally


@dataclass
class Person:
    name: str
    tally: Tally
    is_model: bool = False
    labelled: int = 0
    flagged: int = 0
    saw_suggestion: int = 0
    known_answers: int = 0
    """Counted by field, as is `known_right`."""
    known_right: int = 0
    seconds: list[float] = field(default_factory=list)

    @property
    def median_seconds(self) -> float | None:
        return median(self.seconds) if self.seconds else None


def people(items: Iterable[ProjectItem], tallies: Mapping[str, Tally]) -> list[Person]:
    found = {name: Person(name, tally) for name, tally in tallies.items()}
    for item in items:
        for name, label in item.labels.items():
            one = found.setdefault(name, Person(name, Tally()))
            one.is_model |= label.given_by == "model"
            one.labelled += 1
            one.flagged += label.ambiguous
            one.saw_suggestion += label.suggestion is not None
            one.seconds += [] if label.seconds is None else [label.seconds]
            for asked, right in (item.known or {}).items():
                if asked in label.answers:
                    one.known_answers += 1
                    one.known_right += label.answers[asked] == right
    return list(found.values())
