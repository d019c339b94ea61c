"""Rules as they are stored. Most episodes share theirs, so the work is remembered."""

from functools import lru_cache
from typing import NamedTuple

from envcore.core.data import Json, content_hash
from envcore.core.rewards.rules import Rules


class Document(NamedTuple):
    body: Json
    hash: str
    hash_of_prices: str
    """The same whether or not they are sparse."""


def documented(rules: Rules) -> Document:
    return _documented(rules.model_dump_json())


@lru_cache(maxsize=64)
def _documented(text: str) -> Document:
    body = Rules.model_validate_json(text).model_dump(mode="json")
    prices = {name: value for name, value in body.items() if name != "sparse"}
    return Document(body, content_hash(body), content_hash(prices))
