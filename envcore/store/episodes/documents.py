"""Rules and scenarios as they are stored, each under the hash of its content."""

from functools import lru_cache
from typing import NamedTuple

from pydantic_core import to_json

from envcore.core.data import content_hash, remembered
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Scenario
from envcore.store.packing import packed

_LARGE_PARTS = ("brief", "world", "hidden")


class ScenarioDocument:
    def __init__(self, scenario: Scenario) -> None:
        # The large parts are JSON already, and copying them is a tenth of a reset.
        self._body = scenario.model_dump(mode="json", exclude=set(_LARGE_PARTS))
        self._body.update((name, getattr(scenario, name)) for name in _LARGE_PARTS)

    @remembered
    def hash(self) -> str:
        return content_hash(self._body)

    @remembered
    def packed_body(self) -> bytes:
        return packed(to_json(self._body))


class RulesDocument(NamedTuple):
    packed_body: bytes
    hash: str
    hash_of_prices: str
    """The same whether or not they are sparse."""


# The very same object is met again and again, and then need not be turned into text.
_last: tuple[Rules, RulesDocument] | None = None


def rules_document(rules: Rules) -> RulesDocument:
    global _last
    if (last := _last) is None or last[0] is not rules:
        _last = last = rules, _rules_document(rules.model_dump_json())
    return last[1]


@lru_cache(maxsize=64)
def _rules_document(text: str) -> RulesDocument:
    body = Rules.model_validate_json(text).model_dump(mode="json")
    prices = {name: value for name, value in body.items() if name != "sparse"}
    return RulesDocument(packed(to_json(body)), content_hash(body), content_hash(prices))
