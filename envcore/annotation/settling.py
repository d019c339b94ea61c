"""What an item's labels come to: agreement, a dispute, or a lead's decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from envcore.core.data import Json
from envcore.store.annotation.items import CaseState, Entry, ProjectItem
from envcore.store.annotation.projects import Settings

# More than any dispute among annotators, so that the lead meets these first.
_CHANGED_SINCE_DECIDED = 100.0


@dataclass(frozen=True)
class Change:
    """To one annotator's label, after the lead's decision. None is no label."""

    annotator: str
    before: Entry | None
    after: Entry | None

    def contests(self, decision: Entry) -> bool:
        """Unless all that is new in it is what the lead decided."""
        if self.after is None or self.after.ambiguous:
            return True
        earlier = self.before.answers if self.before else {}
        new = {f: value for f, value in self.after.answers.items() if earlier.get(f) != value}
        is_same_episode = self.after.episode_id == decision.episode_id
        return not is_same_episode or any(decision.answers.get(f) != new[f] for f in new)


def standing(item: ProjectItem, settings: Settings) -> tuple[CaseState, float]:
    """The item's state, and how disputed it is."""
    if item.known is not None:
        return "known", 0.0
    labels, decision = list(item.labels.values()), item.decision
    has_enough = sum(not lacking(label, settings) for label in labels) >= settings.overlap
    if decision is None:
        heat = dispute(labels) if has_enough else 0.0
        return ("open" if not has_enough else "disputed" if heat else "agreed"), heat
    if decision.answers and lacking(decision, settings):
        return ("disputed", _CHANGED_SINCE_DECIDED) if has_enough else ("open", 0.0)
    if any(change.contests(decision) for change in changes_since_decided(item)):
        return "disputed", _CHANGED_SINCE_DECIDED
    return ("decided" if decision.answers else "left_out"), 0.0


def lacking(entry: Entry, settings: Settings) -> list[str]:
    """The fields that were added to the project, and that it does not answer."""
    return [] if entry.ambiguous else [f for f in settings.added_fields if f not in entry.answers]


def comes_back(item: ProjectItem, label: Entry, settings: Settings) -> bool:
    """Whether its annotator is to be asked again, for a field that was added."""
    is_left_out = item.decision is not None and not item.decision.answers
    return bool(lacking(label, settings)) and item.known is None and not is_left_out


def changes_since_decided(item: ProjectItem) -> list[Change]:
    def said(label: Entry | None) -> object:
        return label and (label.answers, label.ambiguous, label.episode_id)

    before, after = item.labels_when_decided, item.labels
    changes = (Change(name, before.get(name), after.get(name)) for name in before | after)
    return [change for change in changes if said(change.before) != said(change.after)]


def dispute(labels: Sequence[Entry]) -> float:
    """The share of pairs that differ, summed over the fields, and half the share of flags."""
    heat = sum(label.ambiguous for label in labels) / len(labels) / 2
    for values in values_by_field(labels).values():
        if pairs := list(combinations(values, 2)):
            heat += sum(one != other for one, other in pairs) / len(pairs)
    return heat


def values_by_field(labels: Sequence[Entry]) -> dict[str, list[object]]:
    values: dict[str, list[object]] = {}
    for label in labels:
        for field, value in label.answers.items():
            values.setdefault(field, []).append(value)
    return values


def unanimous(labels: Sequence[Entry]) -> Json:
    """The fields on which all who answered agree."""
    return {
        field: values[0]
        for field, values in values_by_field(labels).items()
        if all(value == values[0] for value in values)
    }


def settled_so_far(item: ProjectItem) -> Json:
    """What a lead starts from: their earlier decision, and else what all agree on."""
    return unanimous(list(item.labels.values())) | (item.decision.answers if item.decision else {})
