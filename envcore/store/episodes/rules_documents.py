"""Rules as they are stored. Most episodes share theirs, so the work is remembered."""

from functools import lru_cache
from typing import NamedTuple

from pydantic_core import to_json

from envcore.core.data import content_hash
from envcore.core.rewards.rules import Rules
from envcore.store.packing import packed


class Document(NamedTuple):
    packed_body: bytes
    hash: str
    hash_of_prices: str
    """The same whether or not they are sparse."""


# The very same object is met again and again, and then need not be turned into text.
_last: tuple[Rules, Document] | None = None


def documented(rules: Rules) -> Document:
    global _last
    if (last := _last) is None or last[0] is not rules:
        _last = last = rules, _documented(rules.model_dump_json())
    return last[1]


@lru_cache(maxsize=64)
def _documented(text: str) -> Document:
    body = Rules.model_validate_json(text).model_dump(mode="json")
    prices = {name: value for name, value in body.items() if name != "sparse"}
    return Document(packed(to_json(body)), content_hash(body), content_hash(prices))
