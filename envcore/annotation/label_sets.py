"""Giving a mail collection its own label set, and changing it without losing a label."""

from collections import Counter
from collections.abc import Callable

import sqlalchemy as sa

from envcore.annotation.projects import MAIL
from envcore.annotation.queue import change_settings_in, settle_again
from envcore.core.data import quoted
from envcore.core.errors import ConflictError, NotFoundError
from envcore.core.labels.label_set import LabelSet
from envcore.store.annotation import label_log, label_sets
from envcore.store.annotation.projects import Settings
from envcore.store.collections import collection_name
from envcore.store.store import Store


def own_label_set(store: Store, name: str) -> LabelSet:
    return _required(store.collections.get(MAIL, name).label_set, name)


def edit(store: Store, name: str, change: Callable[[LabelSet], LabelSet]) -> LabelSet:
    store.collections.get(MAIL, name)
    return replace(store, name, lambda stored: change(_required(stored, name)))


def replace(store: Store, name: str, change: Callable[[LabelSet | None], LabelSet]) -> LabelSet:
    """All or nothing. The collection is made if need be."""
    database = store.database
    with database.writing() as connection:
        collection = store.collections.lock(connection, MAIL, collection_name(name))
        old = label_sets.read(connection, collection)
        if (new := change(old)) == old:
            return new
        if old is None or not _covers(new, old):
            _require_none_lost(connection, collection, new, was_built_in=old is None)
        label_sets.save(database, connection, collection, new)
        if writer := label_log.of_collection(database, connection, collection):
            asked = _fields_to_ask(writer.settings, old, new)
            change_settings_in(writer, writer.settings.model_copy(update={"fields": asked}))
            # Two who differed may agree once their values are merged.
            settle_again(writer)
    return new


def label_counts(store: Store, name: str) -> Counter[tuple[str, str]]:
    """How often each field's values have been imported or given."""
    collection, counts = store.collections.get(MAIL, name), Counter[tuple[str, str]]()
    label_set = _required(collection.label_set, name)
    with store.database.reading() as connection:
        for (field, value), count in label_sets.in_use(connection, collection.number).items():
            counts[field, label_set.current({field: value})[field]] += count
    return counts


def _fields_to_ask(settings: Settings, old: LabelSet | None, new: LabelSet) -> tuple[str, ...]:
    """An open project that asked for every field asks for a new one too."""
    if old is None or (settings.is_open and set(settings.fields) == set(old.names)):
        return new.names
    return tuple(name for name in new.names if name in settings.fields) or new.names


def _required(label_set: LabelSet | None, name: str) -> LabelSet:
    if label_set is None:
        raise NotFoundError(f"The collection {quoted(name)} has no label set of its own.")
    return label_set


def _covers(new: LabelSet, old: LabelSet) -> bool:
    return all(_has(new, field.name, value) for field in old.fields for value in field.names)


def _has(label_set: LabelSet, field: str, value: str) -> bool:
    return field in label_set.names and label_set.field(field).find(value) is not None


def _require_none_lost(
    connection: sa.Connection, collection: int, new: LabelSet, *, was_built_in: bool
) -> None:
    for (field, value), count in label_sets.in_use(connection, collection).most_common():
        if not _has(new, field, value):
            advice = (
                "They are built-in labels: use another collection."
                if was_built_in
                else "Merge the value into another."
            )
            raise ConflictError(
                f"That would lose the collection's labels with {field} {quoted(value)} "
                f"({count:,} of them), so nothing was changed. {advice}"
            )
