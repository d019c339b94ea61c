"""What the operator counts as success on a server, such as `return > 0`."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from envcore.core.data import object_or_empty, parse_json, plain, quoted
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.legal_moves import standing_observation
from envcore.core.rewards.given import number

EXAMPLES = "return > 0, reward >= 1, done, or a field of the last observation, as in winner = X"

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
}
_RULE = re.compile(rf"([^\W\d][\w.]*)\s*(?:({'|'.join(_COMPARISONS)})\s*([^\s<>=].*))?")
_MISSING = object()


@dataclass(frozen=True)
class SuccessRule:
    name: str
    sign: str
    value: object

    @classmethod
    def typed(cls, text: str) -> "SuccessRule":
        found = _RULE.fullmatch(text.strip())
        if not found or re.search(r"\s(and|or)\s", text):
            raise InvalidInputError(f"Success cannot be {quoted(text)}. Give one test: {EXAMPLES}.")
        rule = cls(found[1], found[2] or "=", _value(found[3]) if found[3] else True)
        is_numeric = rule.sign[0] in "<>" or rule.name.lower() in ("return", "reward", "score")
        if is_numeric and number(rule.value) is None:
            raise InvalidInputError(f"In {quoted(text)}, compare {rule.name} with a number.")
        return rule

    def judge(self, episode: Episode) -> bool | None:
        """None if the episode lacks what it asks about."""
        found = self._found_in(episode)
        if found is _MISSING:
            return None
        if self.sign[0] in "<>":
            amount = number(found)
            return None if amount is None else _COMPARISONS[self.sign](amount, number(self.value))
        return _COMPARISONS[self.sign](_comparable(found), _comparable(self.value))

    def _found_in(self, episode: Episode) -> object:
        count = standing_observation(episode)
        last = episode.steps[count - 1] if count else None
        own = {
            "return": episode.total_reward if episode.steps else 0.0,
            "reward": last.reward if last else 0.0,
            "score": episode.result.score,
            "done": bool(last and last.done),
        }
        if (value := own.get(self.name.lower())) is not None:
            return value
        seen, told = episode.observation_after(count), (last and last.metadata) or {}
        found: object = {"observation": seen, "metadata": told, "info": told, **told, **seen}
        for name in self.name.split("."):
            found = object_or_empty(found).get(name, _MISSING)
        return found


def _value(text: str) -> object:
    with suppress(InvalidInputError):
        return plain(parse_json(text.lower() if text.lower() in ("true", "false") else text))
    return text.strip("'")


def _comparable(value: object) -> object:
    if (amount := number(value)) is not None:
        return amount
    return value.strip().casefold() if isinstance(value, str) else value
