"""Steps as they are stored.

Each step is first a block of its own. Steps repeat much of each other, so their blocks are joined
when the episode ends, and at every `STEPS_A_BLOCK` steps before that.
"""

from collections.abc import Iterable

from pydantic_core import from_json, to_json

from envcore.core.data import Json
from envcore.core.episode import Step
from envcore.store.packing import packed, unpacked

STEPS_A_BLOCK = 64


def block_for_now(steps: Iterable[Step]) -> bytes:
    """Each step keeps its text, since it will be written again."""
    return _block([step.as_json for step in steps])


def block_of(steps: Iterable[Step]) -> bytes:
    """For good, so the texts that were kept are let go."""
    return _block([vars(step).pop("as_json", None) or to_json(step) for step in steps])


def _block(texts: list[bytes]) -> bytes:
    return packed(b"[%b]" % b",".join(texts))


def steps_in(blocks: Iterable[bytes]) -> list[Json]:
    return [step for block in blocks for step in from_json(unpacked(block))]
