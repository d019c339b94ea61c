"""A model that saves a project labelling: it orders the queue, and checks the labels."""

import random
import threading
from collections.abc import Callable
from statistics import multimode

from envcore.annotation.projects import MAIL, label_set_of
from envcore.annotation.settling import values_by_field
from envcore.core.data import Json
from envcore.core.errors import PlaythroughError
from envcore.envs.email.learning.doubts import Doubts, doubted_labels, least_sure_first
from envcore.envs.email.learning.examples import Example, TrainingSet, with_vectors
from envcore.envs.email.learning.fitting import fit
from envcore.store.annotation import label_log
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project
from envcore.store.store import Store

Progress = Callable[[float], None]

MOST_RANKED = 20_000
FEWEST_NEW_LABELS = 20


def labels_to_rank_again(ranked_on: int | None) -> int:
    """After a tenth more labels, a model has learned enough to change its mind."""
    return (ranked_on or 0) + max(FEWEST_NEW_LABELS, (ranked_on or 0) // 10)


def rank_queue(store: Store, project: Project) -> None:
    """Of the emails that nobody has had, put first those that a model is least sure of."""
    with label_log.reading(store.database, project) as items:
        log_size, waiting = items.log_size(), list(items.untouched())
    pool = set(random.Random(log_size).sample(waiting, min(len(waiting), MOST_RANKED)))
    emails = _labelled_so_far(store, project.name)
    data = _training_set(store, project.name, [e for e in emails if e["split"] != "test"])
    candidates = [Example.of(email) for email in emails if email["email_id"] in pool]
    if project.settings.embeddings:
        data, candidates = data.embedded(), with_vectors(candidates)
    ranked = least_sure_first(fit(data), candidates, project.settings.fields)
    with label_log.writing(store.database, project) as writer:
        if writer.settings.order == "least_sure":
            writer.bring_forward([example.email["email_id"] for example in ranked])
            writer.note_ranking(log_size)


def check_labels(
    store: Store, collection: str, *, embeddings: bool, progress: Progress | None = None
) -> Doubts:
    data = _training_set(store, collection, _labelled_so_far(store, collection))
    if not embeddings:
        return doubted_labels(data, progress)
    told = progress or (lambda share: None)
    data = data.embedded(lambda share: told(share / 2))
    return doubted_labels(data, lambda share: told((1 + share) / 2))


class BackgroundRanking:
    """Ranks queues again as labels come in, one at a time, so that no annotator waits for it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._busy = threading.Lock()
        self._failures: dict[str, tuple[int, str]] = {}

    def failure(self, project: Project) -> str | None:
        return self._failures.get(project.id, (0, None))[1]

    def start_if_due(self, project: Project) -> None:
        if project.settings.order != "least_sure" or self._busy.locked():
            return
        with label_log.reading(self._store.database, project) as items:
            log_size, ranked_on = items.log_size(), items.ranked_on()
        tried_on = max(ranked_on or 0, self._failures.get(project.id, (0, None))[0])
        if log_size >= labels_to_rank_again(tried_on) and self._busy.acquire(blocking=False):
            threading.Thread(target=self._rank, args=(project, log_size), daemon=True).start()

    def rank_now(self, project: Project) -> None:
        with self._busy:
            rank_queue(self._store, project)
            self._failures.pop(project.id, None)

    def _rank(self, project: Project, log_size: int) -> None:
        try:
            rank_queue(self._store, project)
            self._failures.pop(project.id, None)
        except PlaythroughError as error:
            self._failures[project.id] = log_size, str(error)
        finally:
            self._busy.release()


def _labelled_so_far(store: Store, name: str) -> list[Json]:
    """Every email with its gold, and over that what people have said of it since."""
    collection, said = store.collections.get(MAIL, name).with_all_gold(), {}
    if project := store.projects.of_collection(collection.number):
        with label_log.reading(store.database, project) as items:
            said = {item.key: _standing(item, project) for item in items.with_labels()}
    return [email | said.get(email["email_id"], {}) for email in collection]


def _standing(item: ProjectItem, project: Project) -> Json:
    """The lead's decision, or each field's commonest answer where there is one."""
    if decision := item.decision:
        return decision.answers or dict.fromkeys(label_set_of(project).names)
    given = values_by_field(list(item.labels.values()))
    modes = {field: multimode(values) for field, values in given.items()}
    return {field: values[0] for field, values in modes.items() if len(values) == 1}


def _training_set(store: Store, name: str, emails: list[Json]) -> TrainingSet:
    collection = store.collections.get(MAIL, name)
    fields = label_set_of(collection).names
    examples = [Example.of(email) for email in emails if any(map(email.get, fields))]
    return TrainingSet(examples, collection.label_set, name, name).require_enough("")
