"""Changes to a label set. Each gives a new one, or raises InvalidInputError."""

from collections.abc import Iterable, Sequence

from envcore.core.data import Frozen, Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import (
    MAX_EXAMPLES,
    SHORT,
    LabelField,
    LabelSet,
    LabelValue,
    folded,
)


def with_guidelines(label_set: LabelSet, guidelines: str) -> LabelSet:
    return validated(LabelSet, _parts(label_set) | {"guidelines": guidelines})


def with_field(label_set: LabelSet | None, name: str, values: Sequence[str]) -> LabelSet:
    field = validated(LabelField, {"name": name, "values": _new_values(values)})
    return _with_fields(label_set, [*(label_set.fields if label_set else ()), field])


def without_field(label_set: LabelSet, name: str) -> LabelSet:
    gone = label_set.field(name)
    return _with_fields(label_set, [field for field in label_set.fields if field is not gone])


def with_field_changed(label_set: LabelSet, name: str, **changes: object) -> LabelSet:
    old = label_set.field(name)
    new = validated(LabelField, _parts(old) | changes)
    return _with_fields(label_set, [new if field is old else field for field in label_set.fields])


def with_order(label_set: LabelSet, name: str, order: Sequence[str]) -> LabelSet:
    """`order` is all the field's values, the lowest first. With none, it is not ordered."""
    field = label_set.field(name)
    values = [field.value(typed) for typed in order] or field.values
    if missing := [value.name for value in field.values if value not in values]:
        raise InvalidInputError(f"The order of {field.name} leaves out {listed(missing)}.")
    return with_field_changed(label_set, name, values=values, ordered=bool(order))


def with_values(label_set: LabelSet, name: str, added: Sequence[str]) -> LabelSet:
    values = (*label_set.field(name).values, *_new_values(added))
    return with_field_changed(label_set, name, values=values)


def without_value(label_set: LabelSet, name: str, value: str) -> LabelSet:
    return _replaced(label_set, name, {label_set.field(name).value(value).name: None})


def with_value_changed(
    label_set: LabelSet, name: str, value: str, /, **changes: object
) -> LabelSet:
    """Given a new `name`, it remembers the old one."""
    old = label_set.field(name).value(value)
    new_name = folded(str(changes.get("name", old.name)))
    formerly = [known for known in (*old.formerly, old.name) if folded(known) != new_name]
    new = validated(LabelValue, _parts(old) | changes | {"formerly": formerly})
    return _replaced(label_set, name, {old.name: new})


def with_values_merged(label_set: LabelSet, name: str, value: str, into: str) -> LabelSet:
    gone, kept = map(label_set.field(name).value, (value, into))
    if gone is kept:
        raise InvalidInputError(f"{quoted(value)} and {quoted(into)} are one value already.")
    both = {
        "description": kept.description or gone.description,
        "examples": (*kept.examples, *gone.examples)[:MAX_EXAMPLES],
        "formerly": (*kept.formerly, gone.name, *gone.formerly),
    }
    merged = validated(LabelValue, _parts(kept) | both)
    return _replaced(label_set, name, {gone.name: None, kept.name: merged})


def updated_by(stored: LabelSet | None, file: LabelSet) -> LabelSet:
    """A file may add, describe, rename and merge, but not drop. What it does not say stays."""
    if stored is None:
        return file
    if dropped := [field.name for field in stored.fields if not file.find(field.name)]:
        raise InvalidInputError(
            f"The collection's label set has the field {listed(dropped)}, and the file does not. "
            "Add it to the file, or use another collection."
        )
    fields = [_updated(stored.find(field.name), field) for field in file.fields]
    guidelines = file.guidelines or stored.guidelines
    return validated(LabelSet, {"guidelines": guidelines, "fields": fields})


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - SHORT:,} more" * (len(names) > SHORT)
    return ", ".join(map(quoted, names[:SHORT])) + more


def _updated(stored: LabelField | None, file: LabelField) -> LabelField:
    if stored is None:
        return file
    earlier: dict[str, list[LabelValue]] = {name: [] for name in file.names}
    dropped = []
    for value in stored.values:
        if successor := file.find(value.name):
            earlier[successor.name].append(value)
        else:
            dropped.append(value.name)
    if dropped:
        raise InvalidInputError(
            f"The collection's {stored.name} has {listed(dropped)}, and the file's does not. Keep "
            "each value in the file, or list it under `formerly` of the one that replaces it."
        )
    values = [_successor(value, earlier[value.name]) for value in file.values]
    stated = {part: getattr(file, part) for part in file.model_fields_set}
    return validated(LabelField, _parts(stored) | stated | {"name": stored.name, "values": values})


def _successor(value: LabelValue, earlier: Sequence[LabelValue]) -> Json:
    versions = (value, *earlier)
    names = {folded(name): name for one in versions for name in (one.name, *one.formerly)}
    return {
        "name": value.name,
        "description": next((one.description for one in versions if one.description), ""),
        "examples": next((one.examples for one in versions if one.examples), ()),
        "formerly": [name for key, name in names.items() if key != folded(value.name)],
    }


def _new_values(names: Iterable[str]) -> list[LabelValue]:
    return [validated(LabelValue, {"name": name}) for name in names]


def _replaced(label_set: LabelSet, name: str, changed: dict[str, LabelValue | None]) -> LabelSet:
    values = (changed.get(value.name, value) for value in label_set.field(name).values)
    return with_field_changed(label_set, name, values=list(filter(None, values)))


def _with_fields(label_set: LabelSet | None, fields: Sequence[LabelField]) -> LabelSet:
    guidelines = label_set.guidelines if label_set else ""
    return validated(LabelSet, {"guidelines": guidelines, "fields": fields})


def _parts(record: Frozen) -> Json:
    """Not `model_copy`, which checks nothing and would keep what was cached."""
    return {name: getattr(record, name) for name in type(record).model_fields}
