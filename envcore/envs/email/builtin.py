"""The built-in mail and the guidelines that its gold follows."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache

from envcore.core.data import Json
from envcore.core.labels.label_set import LabelSet
from envcore.core.paths import DATA
from envcore.core.scenario import SPLITS, Split
from envcore.envs.email.models import ObservedEmail

_FOLDER = DATA / "email"


class BuiltInMail:
    gold_version: int | None = None
    label_set: LabelSet | None = None

    def __init__(self) -> None:
        customers = read_lines("customers")
        self.by_split = {
            split: [
                {**email, "split": split, "customers": _customers_of(email, customers)}
                for email in read_lines(split)
            ]
            for split in SPLITS
        }
        self.by_id = {
            email["email_id"]: email for emails in self.by_split.values() for email in emails
        }

    def sizes(self) -> dict[Split, int]:
        return {split: len(emails) for split, emails in self.by_split.items()}

    def with_gold(self, split: Split) -> Iterator[Json]:
        return (email for email in self if email["split"] == split)

    def item(self, split: Split, position: int) -> Json:
        return self.by_split[split][position]

    def find(self, key: str) -> Json | None:
        return self.by_id.get(key)

    def __iter__(self) -> Iterator[Json]:
        return iter(self.by_id.values())

    def summary(self) -> Json:
        """Sizes, and the train split's ids and samples. No gold."""
        train = self.by_split["train"]
        samples = [
            {field: email[field] for field in ObservedEmail.model_fields} for email in train[:3]
        ]
        return {
            "dataset_size": len(self.by_id),
            "splits": self.sizes(),
            "difficulty_distribution": Counter(mail["difficulty"] for mail in self.by_id.values()),
            "email_ids": [email["email_id"] for email in train],
            "sample_email": samples[0],
            "sample_emails": samples,
        }


@cache
def built_in_mail() -> BuiltInMail:
    return BuiltInMail()


@cache
def guidelines() -> str:
    return (_FOLDER / "guidelines.md").read_text(encoding="utf-8")


def read_lines(name: str) -> list[Json]:
    with (_FOLDER / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _customers_of(email: Json, customers: list[Json]) -> list[Json]:
    everything = json.dumps(email)
    return [
        customer
        for customer in customers
        if email["sender"] in customer["contacts"] or customer["account_id"] in everything
    ]
