"""Making and finding projects, and what each kind asks of an annotator."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from envcore import registry
from envcore.annotation.queue import put_in_order
from envcore.core.contract.labelling import ItemLabelling
from envcore.core.data import Json, content_hash, quoted
from envcore.core.episode import Episode, Step
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from envcore.core.labels.label_set import LabelSet
from envcore.runtime.service import why_not_runnable
from envcore.runtime.session import new_engine
from envcore.store.annotation import label_log
from envcore.store.annotation.projects import NewItem, Project, Settings
from envcore.store.collections import CollectionSummary, StoredCollection, collection_name
from envcore.store.store import Store

MAIL = registry.DEFAULT
PRACTICE = "practice mail"
MAX_ITEMS = 100_000
SOLVED, WRONG_SCENARIO = "solved", "wrong scenario"
OTHER_FAILURE = "other"


def item_labelling() -> ItemLabelling:
    labelling = registry.environment(MAIL).labelling
    assert labelling
    return labelling


def label_set_of(mail: Project | StoredCollection | CollectionSummary) -> LabelSet:
    return mail.label_set or item_labelling().built_in_labels


def choices(project: Project) -> dict[str, tuple[str, ...]]:
    """The fields that agreement is measured on, with their values."""
    if project.kind == "mail":
        return label_set_of(project).choices
    if project.kind == "scenarios":
        return {"outcome": (SOLVED, WRONG_SCENARIO)}
    return {"verdict": ("right", "wrong"), "failure": step_faults(project.env)}


def step_faults(env: str) -> tuple[str, ...]:
    return *registry.reader(env).step_faults, OTHER_FAILURE


def noun(project: Project) -> str:
    return {"mail": "email", "scenarios": "scenario", "steps": "step"}[project.kind]


def named(store: Store, name: str) -> Project:
    """A mail collection's project has the collection's name."""
    found = [project for project in store.projects.all() if project.name == name]
    if found:
        return min(found, key=lambda project: project.kind != "mail")
    if any(summary.name == name for summary in store.collections.summaries(MAIL)):
        raise NotFoundError(
            f"The collection {quoted(name)} has no annotators' labels yet. `playthrough export "
            "mail` writes those that were imported with it."
        )
    known = ", ".join(project.name for project in store.projects.all())
    advice = f"Choose from {known}." if known else "Nothing has been labelled."
    raise NotFoundError(f"There is no mail collection or project {quoted(name)}. {advice}")


def for_imported_labels(store: Store, name: str) -> Project:
    """The collection's project. One made here has a closed queue, and asks for one label."""
    collection = store.collections.get(MAIL, name)
    settings = Settings(overlap=1, fields=label_set_of(collection).names, is_open=False)
    return store.projects.of_collection(collection.number) or of_mail(store, name, settings)


def of_mail(store: Store, name: str, settings: Settings, known_answers: int = 0) -> Project:
    """`known_answers` of the emails that already have gold are given to every annotator."""
    collection = store.collections.get(MAIL, name)
    fields = label_set_of(collection).names
    if not settings.fields or not set(settings.fields) <= set(fields):
        raise InvalidInputError(f"Ask for one or more of {', '.join(fields)}.")
    graded = {
        email["email_id"]: {field: email[field] for field in settings.fields}
        for email in (collection if known_answers else ())
        if email.keys() >= set(settings.fields)
    }
    if known_answers > len(graded):
        raise InvalidInputError(
            f"Known-answer items need gold for every label that is asked for, and "
            f"{len(graded):,} of this collection's emails have it."
        )
    known = {key: graded[key] for key in random.Random(name).sample(list(graded), known_answers)}
    project = store.projects.add_for_collection(name, MAIL, collection.number, settings, known)
    if settings.order != "imported":
        with label_log.writing(store.database, project) as writer:
            put_in_order(writer)
    return project


def for_practice(store: Store) -> Project:
    """On a copy of built-in items, so that the built-in gold stays as it is."""
    store.collections.merge(MAIL, PRACTICE, item_labelling().practice_items())
    existing = store.projects.of_collection(store.collections.get(MAIL, PRACTICE).number)
    settings = Settings(fields=item_labelling().built_in_labels.names)
    return existing or of_mail(store, PRACTICE, settings, known_answers=12)


def of_scenarios(
    store: Store,
    name: str,
    env: str,
    tasks: Sequence[int | str],
    seeds: range,
    options: Json,
    settings: Settings,
) -> Project:
    """An item for each task and seed. `options` are further reset options."""
    if not tasks or not seeds:
        raise InvalidInputError("Choose at least one task and one seed.")
    _require_at_most(len(tasks) * len(seeds))
    for task in tasks:
        new_engine(env, {**options, "task_id": task, "seed": seeds[-1]}, store, "-")
    items = [
        NewItem(f"{task}/{seed}", {**options, "task_id": task, "seed": seed})
        for seed in seeds
        for task in tasks
    ]
    return store.projects.add(_new_name(store, name), "scenarios", env, settings, items)


def of_steps(
    store: Store,
    name: str,
    env: str,
    episode_ids: Sequence[str],
    settings: Settings,
    *,
    limit: int,
    only_mistakes: bool = False,
) -> Project:
    """The first `limit` steps of those episodes that have steps to label."""
    _require_at_most(limit)
    episodes = (
        e
        for e in map(store.episodes.get, episode_ids)
        if e.scenario.env == env and not why_not_labelled(e)
    )
    mistakes: dict[str, list[int]] = {}

    def is_mistake(episode: Episode, index: int) -> bool:
        if episode.id not in mistakes:
            mistakes[episode.id] = registry.reader(env).mistakes(episode)
        return index in mistakes[episode.id]

    steps = (
        step_item(e, step.index)
        for e, step in _distinct_steps(episodes)
        if not only_mistakes or is_mistake(e, step.index)
    )
    if not (items := list(islice(steps, limit))):
        raise InvalidInputError("Those episodes have no such steps.")
    return store.projects.add(_new_name(store, name), "steps", env, settings, items)


def why_not_labelled(episode: Episode) -> str | None:
    """Another tool's log can be, with corrections that are unchecked."""
    if episode.is_open:
        return "An episode's steps can be labelled once it has ended."
    return None if episode.header.origin == "foreign" else why_not_runnable(episode)


def step_item(episode: Episode, index: int) -> NewItem:
    return NewItem(f"{episode.id}/{index}", {"episode_id": episode.id, "step": index}, episode.id)


def _distinct_steps(episodes: Iterable[Episode]) -> Iterator[tuple[Episode, Step]]:
    """The same action after the same history is one step, however often it was played."""
    seen: set[str] = set()
    for episode in episodes:
        history = content_hash(
            [episode.scenario.model_dump(mode="json"), episode.first_observation]
        )
        for step in episode.steps:
            history = content_hash([history, step.action, step.observation])
            if step.index >= (episode.header.fork_step or 0) and history not in seen:
                seen.add(history)
                yield episode, step


def _new_name(store: Store, typed: str) -> str:
    name = collection_name(typed, "project")
    taken = [project.name for project in store.projects.all()]
    if name in taken + [summary.name for summary in store.collections.summaries(MAIL)]:
        raise ConflictError(f"The name {quoted(name)} is taken. Choose another.")
    return name


def _require_at_most(count: int) -> None:
    if count > MAX_ITEMS:
        raise TooLargeError(f"Such a project has at most {MAX_ITEMS:,} items, not {count:,}.")
