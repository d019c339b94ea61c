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


def block_of(steps: tuple[Step, ...]) -> bytes:
    return packed(to_json(steps))


def block_in_play(steps: tuple[Step, ...]) -> bytes:
    """The same, for steps that are written twice: each keeps its text in memory."""
    return packed(b"[%b]" % b",".join([step.as_json for step in steps]))


def steps_in(blocks: Iterable[bytes]) -> list[Json]:
    return [step for block in blocks for step in from_json(unpacked(block))]
