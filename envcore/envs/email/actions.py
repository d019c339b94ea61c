"""An email action: reading one, its schema, and saying what it was."""

from envcore.core.data import Frozen, Json, validated
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import spoken
from envcore.core.scenario import normalised
from envcore.envs.email.models import TOOLS, Moves, has_own_labels, label_set_of

_OF_THE_SHIFT = ("open", "wait")
_MOVES = frozenset(Moves.model_fields)


def parse(action: Json, brief: Json) -> Json:
    label_set = label_set_of(brief)
    # What most agents send: every label, each spelled as we spell it, and nothing else.
    if action.keys() == label_set.choices.keys():
        labels = {
            name: action[name] for name, its in label_set.choices.items() if action[name] in its
        }
        if len(labels) == len(action):
            return labels
    return _parsed_leniently(action, brief)


def _parsed_leniently(action: Json, brief: Json) -> Json:
    label_set, labels, others = label_set_of(brief), {}, {}
    for key, given in action.items():
        if (field := label_set.find(key)) is None:
            others[key] = given
        elif field.name in labels:
            raise InvalidInputError(f"{field.name} is given twice.")
        elif normalised(given) is not None or field.find(given or ""):
            labels[field.name] = field.value(given).name
    # OpenEnv's clients may attach metadata to any action.
    others.pop("metadata", None)
    moves = validated(_moves_of(brief), others, label_set.names).model_dump(exclude_none=True)
    parsed = {name: labels[name] for name in label_set.names if name in labels} | moves
    if parsed.get("wait") is False:
        del parsed["wait"]
    if "use_tool" not in parsed and parsed.pop("tool_input", None):
        raise InvalidInputError(f"tool_input needs use_tool: one of {', '.join(TOOLS)}.")
    if name := next((name for name in _OF_THE_SHIFT if name in parsed), None):
        if "is_shift" not in brief:
            raise InvalidInputError(f"{name} is an action of task 4 only.")
        if len(parsed) > 1:
            raise InvalidInputError(f"{name} is an action by itself, and takes no other field.")
    elif labels or "use_tool" not in parsed:
        missing = [
            f"{field} is required: {label_set.field(field).in_words()}."
            for field in brief["required_fields"]
            if field not in labels
        ]
        if missing:
            raise InvalidInputError(" ".join(missing))
    return parsed


def schema(brief: Json) -> Json:
    """With the built-in labels it serves every task, so it requires nothing."""
    fields = {}
    for field in label_set_of(brief).fields:
        choice = {"enum": list(field.names), "type": "string"}
        optional = {"anyOf": [choice, {"type": "null"}], "default": None}
        fields[field.name] = {
            **(choice if has_own_labels(brief) else optional),
            "title": spoken(field.name).title(),
            **({"description": field.description} if field.description else {}),
        }
    whole = _moves_of(brief).model_json_schema()
    whole |= {"title": "EmailAction", "properties": fields | whole["properties"]}
    if has_own_labels(brief):
        return whole | {"description": "The labels of the current email.", "required": [*fields]}
    about = "Labels decide the current email. A tool with no labels looks something up."
    return whole | {"description": about}


def labels_in(action: Json) -> dict[str, str]:
    """Of a parsed action."""
    return {key: value for key, value in action.items() if key not in _MOVES}


def describe(action: Json) -> str:
    if "open" in action:
        return f"opened {action['open']}"
    if "wait" in action:
        return "waited"
    labels = ", ".join(map(spoken, labels_in(action).values()))
    tool = action.get("use_tool")
    if not labels:
        return f"looked up with {tool}"
    return f"{labels}, with {tool}" if tool else labels


def _moves_of(brief: Json) -> type[Frozen]:
    return Frozen if has_own_labels(brief) else Moves
