"""A label set as a YAML file."""

import yaml

from envcore.core.data import Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelField, LabelSet, LabelValue
from envcore.core.yaml_text import Document

_SYNONYMS = {"ordinal": "ordered", "guidelines": "description"}


def read_label_set(text: str | bytes) -> LabelSet:
    document = _keyed(Document(text).value, "A label file")
    if "fields" not in document:
        raise InvalidInputError("A label file lists its fields under `fields:`.")
    fields = [_field(entry) for entry in _entries(document["fields"], "fields", "values")]
    return validated(LabelSet, {**document, "fields": fields})


def write_label_set(label_set: LabelSet) -> str:
    document = label_set.model_dump(mode="json", exclude_defaults=True)
    document["fields"] = {field.pop("name"): field for field in document["fields"]}
    for field in document["fields"].values():
        values = field["values"]
        if all(value.keys() == {"name"} for value in values):
            field["values"] = [value["name"] for value in values]
        else:
            field["values"] = {value.pop("name"): value for value in values}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)


def _field(entry: Json) -> LabelField:
    try:
        given = {_SYNONYMS.get(key, key): part for key, part in entry.items()}
        if len(given) < len(entry):
            raise InvalidInputError("Give description or guidelines, and ordered or ordinal, once.")
        values = _entries(given.get("values") or [], "values", "description")
        return validated(LabelField, {**given, "values": list(map(_value, values))})
    except InvalidInputError as error:
        raise InvalidInputError(f"In the field {quoted(entry.get('name', ''))}: {error}") from None


def _value(entry: Json) -> LabelValue:
    lists = {
        key: [entry[key]] * bool(entry[key])
        for key in ("examples", "formerly")
        if isinstance(entry.get(key), str)
    }
    try:
        return validated(LabelValue, entry | lists)
    except InvalidInputError as error:
        raise InvalidInputError(f"in the value {quoted(entry.get('name', ''))}: {error}") from None


def _entries(node: object, what: str, main_part: str) -> list[Json]:
    """Named things, from a mapping by name or from a list. `name: x` gives x as the main part."""

    def entry(name: str, about: object) -> Json:
        parts = _keyed(about, quoted(name)) if isinstance(about, dict) else {main_part: about}
        return {"name": name, **parts}

    def listed(item: object) -> Json:
        if isinstance(item, dict) and len(item) == 1 and "name" not in _keyed(item, what):
            return entry(*item.popitem())
        return {"name": item} if isinstance(item, str) else _keyed(item, f"Each of the {what}")

    if isinstance(node, dict):
        return [entry(name, about) for name, about in node.items()]
    if isinstance(node, list):
        return list(map(listed, node))
    raise InvalidInputError(f"{what} should be a list, as in [a, b], not {quoted(node)}.")


def _keyed(node: object, what: str) -> Json:
    if not isinstance(node, dict):
        raise InvalidInputError(f"{what} should have lines of `key: value`.")
    return {key.lower(): part for key, part in node.items()}
