"""The task of a collection that has its own labels. Its score is weighted accuracy."""

import random
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from envcore.core.data import Json, validated
from envcore.core.episode import Score
from envcore.core.labels.label_set import LabelSet, spoken
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.rewards.rules import Finding, Price, Rules
from envcore.core.scenario import Collection, Scenario, Task
from envcore.envs.email import findings
from envcore.envs.email.models import label_set_of
from envcore.envs.email.tasks.in_order import InOrder

EMAILS_AN_EPISODE = 5
# 20 MB. For a large split, that holds the laps of all the seeds that a reset can draw.
_POSITIONS_KEPT = 5_000_000
OWN_LABELS = Task(
    task_id="labels",
    name="labels",
    description=f"Give each of {EMAILS_AN_EPISODE} emails the collection's own labels.",
    rules="accuracy",
)


def task_for(label_set: LabelSet) -> Task:
    details = {
        "emails": EMAILS_AN_EPISODE,
        "required_fields": list(label_set.names),
        "label_set": label_set.for_players,
    }
    return OWN_LABELS.model_copy(update={"details": details})


def accuracy_rules(label_set: LabelSet) -> Rules:
    """A wrong label is priced at 0, so that the breakdown has a line that says what went wrong."""
    return _accuracy_rules(tuple(label_set.shares.items()))


@lru_cache(maxsize=32)
def _accuracy_rules(shares: tuple[tuple[str, float], ...]) -> Rules:
    """The same object each time, since prices are remembered by it."""
    names = [name for name, _ in shares]
    right = (Price(finding=f"{n}_right", component=spoken(n), weight=n) for n in names)
    wrong = (Price(finding=f"{n}_wrong", component=f"wrong {spoken(n)}", value=0) for n in names)
    return Rules(
        name=OWN_LABELS.rules,
        description="Pays each right label its field's share of 1, and charges for nothing.",
        weights={str(OWN_LABELS.task_id): dict(shares)},
        prices=(*right, *wrong),
    )


def episodes_to_cover(size: int) -> int:
    """Seeds 0 to this, exclusive, play every email of a split."""
    return -(-size // EMAILS_AN_EPISODE)


class OwnLabels(InOrder):
    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        """Today's gold has today's names, so the scenario's fields take today's values."""
        if collection and (today := collection.label_set):
            label_set = _with_values_of(today, label_set_of(scenario.brief))
            brief = {**scenario.brief, "label_set": label_set.for_players}
            scenario = scenario.model_copy(update={"brief": brief})
        return super().with_gold(scenario, collection)

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        result = super().score(inputs, prices, steps)
        # Shares such as a third would leave perfect play just short of 1.
        return result.model_copy(update={"score": result.score and round(result.score, 8)})

    def _positions(self, seed: int, size: int, count: int) -> list[int]:
        """Consecutive seeds go through the whole split before any email comes again."""
        lap, episode = divmod(seed, episodes_to_cover(size))
        order = _laps_of(size)(lap)
        return [order[(episode * count + n) % size] for n in range(count)]

    def _gold(self, emails: Sequence[Json], brief: Json) -> dict[str, Json]:
        fields = brief["required_fields"]
        return {
            email["email_id"]: {field: email.get(field) for field in (*fields, "rationale")}
            for email in emails
            if any(map(email.get, fields))
        }

    def _judge(self, labels: Json, gold: Json, brief: Json, tools: list[str]) -> Iterable[Finding]:
        """The fields that have gold share the whole reward."""
        shares = {field: n for field, n in label_set_of(brief).shares.items() if gold[field]}
        scaled = {"amount": round(1 / sum(shares.values()), 12)}
        return [found.model_copy(update=scaled) for found in findings.compare(labels, gold, shares)]


@lru_cache(maxsize=3)
def _laps_of(size: int) -> Callable[[int], Sequence[int]]:
    """Seeds that are drawn at random hop between laps, and each is a shuffle of the whole split."""

    @lru_cache(maxsize=min(max(_POSITIONS_KEPT // size, 2), 4096))
    def shuffled(lap: int) -> Sequence[int]:
        return array("I", random.Random(lap).sample(range(size), size))

    return shuffled


def _with_values_of(today: LabelSet, then: LabelSet) -> LabelSet:
    fields = []
    for field in then.fields:
        now = today.find(field.name) or field
        removed = [value for value in field.values if not now.find(value.name)]
        fields.append({**field.model_dump(), "values": (*now.values, *removed)})
    return validated(LabelSet, {"guidelines": then.guidelines, "fields": fields})
