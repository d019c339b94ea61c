"""A project's gold as a table: what was labelled, its labels, and where they came from."""

from collections.abc import Iterator, Sequence

from envcore.annotation.gold import is_demonstration, published, settled
from envcore.annotation.projects import item_labelling, label_set_of
from envcore.annotation.queue import Queue
from envcore.core.data import Json
from envcore.formats.table_files import Table
from envcore.store.annotation.gold import GoldItem
from envcore.store.annotation.items import PAGE_SIZE
from envcore.store.annotation.projects import Project
from envcore.store.store import Store

_COLUMNS = {
    "scenarios": ("env", "task_id", "seed", "split", "options", "outcome", "episode_id", "actions"),
    "steps": (
        *("env", "source_episode_id", "step", "split", "agent", "agent_action"),
        *("verdict", "failure", "action", "episode_id", "correction"),
    ),
}
_PROVENANCE = (
    *("gold_version", "settled_by", "settled_at", "decided_by", "decision_note"),
    *("annotators", "given_by", "labels"),
)


def gold_table(store: Store, project: Project, version: int | None = None) -> Table:
    """A published version, or all that is settled now.

    There, `gold_version` is the latest for the rows that it has unchanged, and empty for the rest.
    """
    frozen = published(store, project, version)
    items = settled(store, project) if version is None else frozen
    number = version or len(store.gold.versions(project.number))
    as_frozen = {item.key: item.answers for item in frozen}
    rows = [
        {**subject, **item.answers, **item.provenance}
        | {"gold_version": number if as_frozen.get(item.key) == item.answers else None}
        for start in range(0, len(items), PAGE_SIZE)
        for item, subject in _with_subjects(store, project, items[start : start + PAGE_SIZE])
    ]
    fields = label_set_of(project).names if project.kind == "mail" else ()
    if version is not None and project.label_set:
        # A field that came later is no part of it.
        fields = tuple(field for field in fields if any(field in item.answers for item in items))
    subject = _COLUMNS.get(project.kind) or (*item_labelling().columns, "split")
    return Table((*subject, *fields, *_PROVENANCE), rows)


def _with_subjects(
    store: Store, project: Project, items: Sequence[GoldItem]
) -> Iterator[tuple[GoldItem, Json]]:
    keys = [item.key for item in items]
    if project.kind == "mail":
        emails = store.collections.get(project.env, project.name).some(keys)
        yield from ((i, {**emails[i.key].content, "split": emails[i.key].split}) for i in items)
        return
    queued = Queue(store, project).items(keys)
    for item in items:
        subject = queued[item.key].subject or {}
        episode = store.episodes.get(subject.get("episode_id") or item.answers["episode_id"])
        facts: Json = {"env": project.env, "split": episode.scenario.split}
        if project.kind == "scenarios":
            facts |= {"task_id": str(subject["task_id"]), "seed": subject["seed"]}
            actions = [step.action for step in episode.steps] if is_demonstration(item) else None
            facts |= {"options": subject, "actions": actions}
        else:
            step = episode.steps[subject["step"]]
            facts |= {"source_episode_id": episode.id, "step": step.index}
            facts |= {"agent": episode.actor(step), "agent_action": step.action}
            facts["correction"] = "checked" if "action" in item.answers else None
        yield item, facts
