"""Labelled emails to learn from, and an account of those that were left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_edits import listed
from envcore.core.labels.label_set import LabelSet
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.learning.embedding import Vectors, embedder
from envcore.envs.email.learning.features import text_of
from envcore.envs.email.look_ups import suggested_inputs, use_tool
from envcore.envs.email.models import BUILT_IN_LABELS, RECORD_KINDS
from envcore.envs.email.tasks.shift.templates import written_out
from envcore.store.store import Store

FEWEST = 10
FOLDS = 5
_RARE = 5
_BLANK: Json = {"subject": "", "sender": "", "email_text": "", **dict.fromkeys(RECORD_KINDS, ())}


@dataclass(frozen=True)
class Example:
    email: Json
    """With its labels."""
    result: Json | None = None
    """Of the tool that it calls for."""
    vector: Vectors | None = None

    @classmethod
    def of(cls, item: Json) -> "Example":
        email = _BLANK | item
        tool = email.get("tool")
        return cls(email, use_tool(email, tool, suggested_inputs(email)[tool]) if tool else None)


@dataclass(frozen=True)
class TrainingSet:
    examples: Sequence[Example]
    own_labels: LabelSet | None = None
    source: str = ""
    collection: str | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    """How many emails, for each reason."""
    seen_in_test: int = 0
    """Emails of the test split whose text is among the examples."""
    embedding: str | None = None
    """The fingerprint of the model that gave the examples their vectors."""

    @property
    def label_set(self) -> LabelSet:
        return self.own_labels or BUILT_IN_LABELS

    def only(self, examples: Sequence[Example]) -> "TrainingSet":
        return replace(self, examples=examples)

    def embedded(self, progress: Callable[[float], None] | None = None) -> "TrainingSet":
        examples = with_vectors(self.examples, progress)
        return replace(self, examples=examples, embedding=embedder().fingerprint)

    def folds(self) -> list[tuple[list[Example], list[Example]]]:
        """For cross-validation: those to learn from, and those that are held out."""
        groups = list(map(self._group, self.examples))
        fold_of = {group: n % FOLDS for n, group in enumerate(dict.fromkeys(groups))}
        placed = [(fold_of[g], example) for g, example in zip(groups, self.examples, strict=True)]
        return [
            ([e for n, e in placed if n != fold], [e for n, e in placed if n == fold])
            for fold in range(FOLDS)
        ]

    def counts(self, name: str) -> Counter[str]:
        return Counter(filter(None, (example.email.get(name) for example in self.examples)))

    def require_enough(self, where: str, advice: str = "") -> "TrainingSet":
        if (count := len(set(map(self._group, self.examples)))) < FEWEST:
            raise InvalidInputError(
                f"Learning needs labels for at least {FEWEST} different emails{where}, and this "
                f"collection has them for {count}. {advice}".strip()
            )
        return self

    def account(self) -> list[str]:
        """What a policy is learned from, and what it cannot know."""
        total = len(self.examples) + self.left_out.total()
        used = "words and sentence embeddings" if self.embedding else "words alone"
        lines = [
            f"Learned from {len(self.examples):,} of the {total:,} emails of {self.source}, "
            f"with {used}."
        ]
        lines += [f"Left out: {count:,} {reason}." for reason, count in self.left_out.items()]
        lines += [line for name in self.label_set.names for line in self._gaps(name)]
        if self.seen_in_test:
            lines.append(
                "Emails of the test split with the text of one that it learned from: "
                f"{self.seen_in_test:,}."
            )
        return lines

    def _gaps(self, name: str) -> Iterable[str]:
        counts, values = self.counts(name), self.label_set.choices[name]
        if not counts:
            yield f"{name}: no email has it, so the answer is always {listed(values[:1])}."
            return
        yield (
            f"{name}: {counts.total():,} labels, with {len(counts):,} of its "
            f"{len(values):,} values."
        )
        if unseen := [value for value in values if not counts[value]]:
            yield f"{name}: it has no example of {listed(unseen)}, and never gives that answer."
        if rare := [value for value in values if 0 < counts[value] < _RARE]:
            yield f"{name}: it has fewer than {_RARE} examples of {listed(rare)}."

    def _group(self, example: Example) -> str:
        """Copies must stay on one side of any split. So must built-in twins, by their subject."""
        subject: str = "" if self.collection else example.email["subject"]
        return subject or text_of(example.email).casefold()


def training_set(store: Store, collection: str | None) -> TrainingSet:
    """The train split, under its imported and published gold."""
    if collection is None:
        of_the_shift = (email.model_dump() for email in written_out("train"))
        emails = (*built_in_mail().by_split["train"], *of_the_shift)
        return TrainingSet(list(map(Example.of, emails)), source="the built-in train split")
    mail = store.collections.get("email", collection).with_all_gold()
    fields = (mail.label_set or BUILT_IN_LABELS).names
    examples, left_out, tested = [], Counter[str](), []
    for email in mail:
        if email["split"] != "train":
            left_out[f"in the {email['split']} split"] += 1
            tested += [text_of(email).casefold()] * (email["split"] == "test")
        elif any(map(email.get, fields)):
            examples.append(Example.of(email))
        else:
            left_out["with no gold label"] += 1
    texts = {text_of(example.email).casefold() for example in examples}
    source = collection + f", gold version {mail.gold_version}" * bool(mail.gold_version)
    seen = sum(text in texts for text in tested)
    found = TrainingSet(examples, mail.label_set, source, collection, left_out, seen)
    return found.require_enough(" of the train split", "Labels count once they are published.")


def with_vectors(
    examples: Sequence[Example], progress: Callable[[float], None] | None = None
) -> list[Example]:
    vectors = embedder().vectors([text_of(example.email) for example in examples], progress)
    return [replace(e, vector=vector) for e, vector in zip(examples, vectors, strict=True)]
