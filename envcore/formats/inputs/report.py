"""What an import came to."""

from dataclasses import dataclass, field

from envcore.core.contract.files import Problem
from envcore.core.data import Json, storable
from envcore.core.labels.label_set import LabelSet

_EXAMPLES_KEPT = 3


@dataclass(frozen=True)
class Record:
    """One row or object of a file, under the file's own names."""

    where: str
    fields: Json
    warning: str | None = None
    header: Json = field(default_factory=dict)
    """What the file says of all its records."""


def garbled(where: str) -> Problem:
    reason = (
        "The text is not UTF-8. Save the file as UTF-8, or name its encoding "
        "(on the command line, --encoding cp1252 for Western Windows)."
    )
    return Problem(where, reason, failure=True)


@dataclass
class ProblemGroup:
    """All problems with one reason."""

    reason: str
    count: int = 0
    examples: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        more = f"; and {self.count - len(self.examples):,} more" * (self.count > len(self.examples))
        return f"{self.reason} ({'; '.join(self.examples)}{more})"


@dataclass
class Report:
    added: int = 0
    present: int = 0
    updated: int = 0
    skipped: dict[str, ProblemGroup] = field(default_factory=dict)
    warnings: dict[str, ProblemGroup] = field(default_factory=dict)
    label_set: LabelSet | None = None
    """The collection's own, as the import left it."""
    lost_data: bool = False

    @property
    def skipped_count(self) -> int:
        return sum(group.count for group in self.skipped.values())

    @property
    def failed(self) -> bool:
        return self.lost_data or not (self.added or self.present or self.updated)

    def skip(self, file: str, problem: Problem) -> None:
        self.lost_data |= problem.failure
        _note(self.skipped, file, problem)

    def warn(self, file: str, problem: Problem) -> None:
        _note(self.warnings, file, problem)

    def headline(self) -> str:
        updated = f", {self.updated:,} updated" * bool(self.updated)
        return (
            f"{self.added:,} added{updated}, {self.present:,} already there, "
            f"{self.skipped_count:,} skipped."
        )

    def as_json(self) -> Json:
        labels = {"labels": self.label_set.choices} if self.label_set else {}
        return {
            "added": self.added,
            "updated": self.updated,
            "already_there": self.present,
            "skipped": self.skipped_count,
            "skipped_because": [vars(group) for group in self.skipped.values()],
            "warnings": [vars(group) for group in self.warnings.values()],
            **labels,
        }


def _note(groups: dict[str, ProblemGroup], file: str, problem: Problem) -> None:
    group = groups.setdefault(problem.reason, ProblemGroup(storable(problem.reason)))
    group.count += 1
    if len(group.examples) < _EXAMPLES_KEPT:
        place = f"{file}, {problem.where}" if problem.where else file
        group.examples.append(storable(f"{place}: {problem.detail}" if problem.detail else place))
