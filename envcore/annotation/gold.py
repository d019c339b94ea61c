"""Settled labels with their provenance, and publishing them as a version."""

from collections.abc import Iterator
from dataclasses import dataclass

from envcore import registry
from envcore.annotation.projects import WRONG_SCENARIO
from envcore.annotation.queue import person
from envcore.annotation.settling import unanimous
from envcore.core import rerun
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, NotFoundError
from envcore.store.annotation import label_log
from envcore.store.annotation.gold import GoldItem, Version
from envcore.store.annotation.items import PAGE_SIZE, Entry, ProjectItem
from envcore.store.annotation.projects import Project
from envcore.store.collections import StoredCollection
from envcore.store.store import Store


@dataclass(frozen=True)
class Regrade:
    before: Episode
    after: Episode

    @property
    def changed_steps(self) -> list[int]:
        pairs = zip(self.before.steps, self.after.steps, strict=False)
        return [old.index for old, new in pairs if old.components != new.components]


def settled(store: Store, project: Project) -> list[GoldItem]:
    with label_log.reading(store.database, project) as items:
        found = [_gold(item) for item in items.with_labels() if item.state in ("agreed", "decided")]
    return list(_without_outdated_reasons(store, project, found)) if project.collection else found


def published(store: Store, project: Project, version: int | None = None) -> list[GoldItem]:
    """That version, or the latest; nothing if there is none yet."""
    versions = store.gold.versions(project.number)
    wanted = [found for found in versions if version in (None, found.version)]
    if version is not None and not wanted:
        latest = f"The latest is {versions[0].version}." if versions else "None is published."
        raise NotFoundError(f"There is no version {version} of that gold. {latest}")
    return store.gold.items(project.number, wanted[0]) if wanted else []


def changes(old: list[GoldItem], new: list[GoldItem]) -> int:
    before, after = ({item.key: item.answers for item in items} for items in (old, new))
    return sum(before.get(key) != after.get(key) for key in before.keys() | after.keys())


def publish(store: Store, project: Project, by: str) -> Version:
    """Freeze what is settled. A queue with nothing left in it closes."""
    versions, items = store.gold.versions(project.number), settled(store, project)
    if not items:
        raise ConflictError("Nothing is settled yet, so there is nothing to publish.")
    if not (changed := changes(published(store, project), items)):
        raise ConflictError(f"Nothing has changed since version {versions[0].version}.")
    version = store.gold.add(project.number, len(versions) + 1, person(by), items, changed)
    with label_log.writing(store.database, project) as writer:
        if not writer.states().keys() & {"open", "disputed"}:
            writer.change_settings(writer.settings.model_copy(update={"is_open": False}))
    return version


def newer_gold(store: Store, episode: Episode) -> StoredCollection | None:
    """The episode's collection, if it has published gold that the episode was not graded by."""
    scenario = episode.scenario
    if not scenario.collection or episode.is_open or rerun.why_not_runnable(episode):
        return None
    try:
        collection = store.collections.get(scenario.env, scenario.collection)
    except NotFoundError:
        return None
    return collection if (collection.gold_version or 0) > (scenario.gold_version or 0) else None


def regrade(episode: Episode, collection: StoredCollection) -> Regrade:
    """The stored episode stays as it is."""
    env = registry.environment(episode.scenario.env)
    return Regrade(episode, rerun.regrade(env, episode, collection))


def gold_episode_ids(store: Store) -> set[str]:
    """Of the episodes that were played as labels, those that are now gold."""
    return {
        item.answers["episode_id"]
        for project in store.projects.all()
        if project.kind != "mail"
        for item in settled(store, project)
        if is_demonstration(item)
    }


def is_demonstration(item: GoldItem) -> bool:
    """A scenario that was flagged as wrong has an episode too, which shows no right way."""
    return "episode_id" in item.answers and item.answers.get("outcome") != WRONG_SCENARIO


def _gold(item: ProjectItem) -> GoldItem:
    labels, decision = list(item.labels.values()), item.decision
    answers = dict(decision.answers) if decision else unanimous(labels)
    if episode_id := (decision or labels[0]).episode_id:
        answers["episode_id"] = episode_id
    provenance = {
        "settled_by": "decision" if decision else "agreement" if labels[1:] else "one label",
        "decided_by": decision and decision.annotator,
        "decision_note": (decision and decision.note) or None,
        "settled_at": (decision.at if decision else max(e.at for e in labels)).isoformat(),
        "annotators": [label.annotator for label in labels],
        "given_by": sorted({label.given_by for label in labels}),
        "labels": list(map(_as_json, labels)),
    }
    return GoldItem(item.key, answers, provenance)


def _as_json(label: Entry) -> Json:
    kept = ("annotator", "given_by", "answers", "ambiguous", "note", "suggestion", "episode_id")
    return {name: getattr(label, name) for name in kept} | {"at": label.at.isoformat()}


def _without_outdated_reasons(
    store: Store, project: Project, found: list[GoldItem]
) -> Iterator[GoldItem]:
    """An imported rationale would argue for a label that has been overruled."""
    collection = store.collections.get(project.env, project.name)
    for start in range(0, len(found), PAGE_SIZE):
        page = found[start : start + PAGE_SIZE]
        imported = collection.some([item.key for item in page])
        for item in page:
            old = imported[item.key].gold or {}
            overruled = any(old.get(field, new) != new for field, new in item.answers.items())
            if note := item.provenance["decision_note"]:
                item.answers["rationale"] = note
            elif overruled and "rationale" in old:
                item.answers["rationale"] = None
            yield item
