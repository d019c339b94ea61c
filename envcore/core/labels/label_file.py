"""A label set as a YAML file."""

from collections.abc import Hashable
from typing import Any

import yaml

from envcore.core.data import Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelField, LabelSet, LabelValue

_SYNONYMS = {"ordinal": "ordered", "guidelines": "description"}


class _Loader(yaml.BaseLoader):
    """Builds only text, lists and mappings, so the values No, 007 and 1.10 stay as written."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        # A few lines of references can stand for gigabytes.
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="a reference (*) is not read; write the text out, or put it in quotes",
                problem_mark=self.get_mark(),
            )
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{quoted(key.value)} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_label_set(text: str | bytes) -> LabelSet:
    try:
        document = _keyed(yaml.load(text, _Loader), "A label file")
    except yaml.MarkedYAMLError as error:
        line = f"Line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        advice = " Put text that has ? : or , in quotes." * ("flow" in (error.context or ""))
        raise InvalidInputError(f"It is not valid YAML. {line}{error.problem}.{advice}") from None
    except yaml.YAMLError:
        raise InvalidInputError("It is not text. Save it as UTF-8.") from None
    except RecursionError:
        raise InvalidInputError("It is nested too deeply to be a label file.") from None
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
