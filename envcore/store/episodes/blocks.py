"""Steps as they are stored.

Each step is first a block of its own. Steps repeat much of each other, so their blocks are joined
when the episode ends, and at every `STEPS_A_BLOCK` steps before that.
"""

from collections.abc import Iterable

from pydantic import TypeAdapter
from pydantic_core import from_json

from envcore.core.data import Json
from envcore.core.episode import Step
from envcore.store.packing import packed, unpacked

STEPS_A_BLOCK = 64
_as_json = TypeAdapter(tuple[Step, ...]).serializer.to_json


def block_of(steps: tuple[Step, ...]) -> bytes:
    return packed(_as_json(steps))


def steps_in(blocks: Iterable[bytes]) -> list[Json]:
    return [step for block in blocks for step in from_json(unpacked(block))]
