"""Reading YAML that people have typed, without its surprises."""

import json
import re
from collections.abc import Sequence
from typing import Any, cast

import yaml
from yaml.composer import Composer

from envcore.core.data import MAX_NESTING, quoted
from envcore.core.errors import InvalidInputError, TooLargeError

Path = Sequence[str | int]

MAX_VALUES = 300_000

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?")
_HALVES = re.compile(r"(\\\\)|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}")
_ADVICE = {
    "flow": "Put text that has : or , in quotes.",
    "unexpected ':'": "Put a space after a key's colon.",
    "cannot start any token": "Indent with spaces, not tabs. Quote text that starts with ` or @.",
}


class _Loader(Composer, yaml.CBaseLoader):
    """libyaml parses, which is quick. Python builds the tree, and so can stop at a limit."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)
        self._values = self._depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        # A few lines of references can stand for gigabytes.
        if isinstance(event := self.peek_event(), yaml.AliasEvent):
            raise yaml.MarkedYAMLError(
                problem="a reference (*) is not read; write the text out, or put it in quotes",
                problem_mark=cast(yaml.Mark, event.start_mark),
            )
        if self._depth > MAX_NESTING:
            raise _too_deep()
        if self._values == MAX_VALUES:
            raise TooLargeError(f"It is over the limit of {MAX_VALUES:,} keys and values.")
        self._values, self._depth = self._values + 1, self._depth + 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class Document:
    """No, 007, 09:00 and dates stay text. With `typed`, JSON's other values are read as such."""

    def __init__(self, text: str | bytes, *, typed: bool = False) -> None:
        self._typed = typed
        try:
            self._root = yaml.compose(_with_whole_characters(text), _Loader)
            self.value = self._built(self._root) if self._root else None
        except yaml.MarkedYAMLError as error:
            # libyaml looks ahead, and so may meet its own limit before ours.
            if "nesting depth" in (error.problem or ""):
                raise _too_deep() from None
            line = f"Line {error.problem_mark.line + 1}: " if error.problem_mark else ""
            said = f"{error.context} {error.problem}"
            advice = next((f" {text}" for words, text in _ADVICE.items() if words in said), "")
            raise InvalidInputError(
                f"It is not valid YAML. {line}{error.problem}.{advice}"
            ) from None
        except (yaml.YAMLError, UnicodeError):
            raise InvalidInputError("It is not text. Save it as UTF-8.") from None

    def line_of(self, path: Path) -> int:
        """Counted from 1. For what is missing, the line of what should hold it."""
        node, line = self._root, 0
        for part in path:
            if isinstance(node, yaml.MappingNode):
                pair = next((pair for pair in node.value if pair[0].value == str(part)), None)
                node, line = (pair[1], pair[0].start_mark.line) if pair else (node, line)
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                node = node.value[part]
                line = node.start_mark.line
        return line + 1

    def _built(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return list(map(self._built, node.value))
        if isinstance(node, yaml.ScalarNode):
            return _as_json(node.value) if self._typed and not node.style else node.value
        built = {}
        for key, value in node.value:
            if not isinstance(key.value, str) or key.value in built:
                problem = f"{quoted(key.value)} is given twice"
                problem = problem if isinstance(key.value, str) else "a key must be plain text"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            built[key.value] = self._built(value)
        return built


def _with_whole_characters(given: str | bytes) -> str:
    """JSON spells an emoji as two UTF-16 halves, which YAML does not allow."""
    text = given if isinstance(given, str) else given.decode(json.detect_encoding(given))
    if not text.lstrip().startswith("{"):
        return text
    return _HALVES.sub(lambda found: found[1] or json.loads(f'"{found[0]}"'), text)


def _too_deep() -> TooLargeError:
    return TooLargeError(f"It is nested too deeply: the limit is {MAX_NESTING} levels.")


def _as_json(text: str) -> object:
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return _WORDS.get(text.lower(), text)
