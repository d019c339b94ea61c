"""What a model saves a labelling team, on Banking77: labels to give, and labels to check."""

import argparse
import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from envcore.envs.email.files.collection import import_mail
from envcore.envs.email.files.reader import ReadOptions
from envcore.envs.email.learning.assistance import labels_to_rank_again
from envcore.envs.email.learning.doubts import doubted_labels, least_sure_first
from envcore.envs.email.learning.examples import Example, TrainingSet, training_set, with_vectors
from envcore.envs.email.learning.fitting import fit
from envcore.envs.email.learning.policy import Policy
from envcore.formats.inputs.sources import source_at
from envcore.store.store import Store

NAME, FIELD = "banking77", "intent"
GOAL = 0.85
FLIPPED_SHARE = 0.03


def load(folder: Path, *, embeddings: bool) -> tuple[TrainingSet, list[Example]]:
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(f"sqlite:///{scratch}/store.db")
        for split in ("train", "test"):
            options = ReadOptions(labels={FIELD: "category"}, split=split)
            import_mail(store, [source_at(folder / f"{NAME}_{split}.csv")], NAME, options)
        train = training_set(store, NAME)
        mail = store.collections.get("email", NAME)
        test = [Example.of(email) for email in mail if email["split"] == "test"]
    return (train.embedded(), with_vectors(test)) if embeddings else (train, test)


def accuracy(policy: Policy, test: Sequence[Example]) -> float:
    def is_right(example: Example) -> bool:
        scores = policy.scores(example.email, None, example.vector)[FIELD]
        return bool(max(scores, key=scores.__getitem__) == example.email[FIELD])

    return fmean(map(is_right, test))


def labels_needed(
    train: TrainingSet, test: Sequence[Example], seed: int, *, ranked: bool
) -> int | None:
    """As a project does it: shuffled at first, and ranked again as often as a queue is."""
    waiting = random.Random(seed).sample(train.examples, len(train.examples))
    labelled: list[Example] = []
    while waiting:
        more = labels_to_rank_again(len(labelled)) - len(labelled)
        labelled, waiting = labelled + waiting[:more], waiting[more:]
        policy = fit(train.only(labelled))
        if accuracy(policy, test) >= GOAL:
            return len(labelled)
        if ranked:
            waiting = least_sure_first(policy, waiting, [FIELD])
    return None


def flipped_found(train: TrainingSet, seed: int) -> str:
    """Each flipped label becomes another value, drawn at random."""
    draw, values = random.Random(seed), train.label_set.choices[FIELD]
    chosen = draw.sample(train.examples, round(len(train.examples) * FLIPPED_SHARE))
    flips = {
        e.email["email_id"]: draw.choice([value for value in values if value != e.email[FIELD]])
        for e in chosen
    }
    examples = [
        replace(e, email=e.email | {FIELD: flips.get(e.email["email_id"], e.email[FIELD])})
        for e in train.examples
    ]
    hits = [doubt.email_id in flips for doubt in doubted_labels(train.only(examples)).found]
    heads = (f"{sum(hits[:n])} in the first {n:,}" for n in (100, len(flips), 2 * len(flips)))
    return f"of {len(flips)} flipped labels, {', '.join(heads)}, {sum(hits)} in all {len(hits):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Holds banking77_train.csv and its test file.")
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    train, test = load(given.folder, embeddings=given.embeddings)
    for seed in range(given.seeds):
        for order, ranked in (("least sure first", True), ("at random", False)):
            needed = labels_needed(train, test, seed, ranked=ranked)
            outcome = f"takes {needed:,} labels" if needed else "is not reached"
            print(f"Seed {seed}, {order}: {GOAL} {outcome}.", flush=True)
        print(f"Seed {seed}: {flipped_found(train, seed)}.", flush=True)


if __name__ == "__main__":
    main()
