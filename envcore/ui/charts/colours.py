"""A reward component keeps its colour everywhere, and no two on one chart share one."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from colorsys import hls_to_rgb
from functools import cache
from itertools import chain, count, islice

from envcore import registry
from envcore.core.episode import Step
from envcore.core.rewards.rules import CLAMP, SPARSE

_COOL = ("#3b82f6", "#14b8a6", "#8b5cf6", "#22a55b", "#67d4f0", "#a3c63a", "#1e4fa8", "#0b6e63")
_WARM = ("#e5484d", "#f97316", "#d6409f", "#8a4a24", "#e0b518", "#9f1239", "#f5a89e", "#f0a0dc")
_BOOKKEEPING = {CLAMP: "rgba(140,150,170,0.28)", SPARSE: "rgba(110,130,175,0.28)"}
# Steps of this size never come back to a place, and leave the widest gaps.
_GOLDEN = 0.618034
_MOST_MADE_UP = 500


def colour(component: str) -> str:
    """A collection's own labels give components that no file of rules lists."""
    palette = _WARM if component.startswith("wrong ") else _COOL
    return _rule_colours().get(component) or palette[zlib.crc32(component.encode()) % len(palette)]


def distinct_colours(names: Iterable[str]) -> dict[str, str]:
    """Each keeps its own colour, unless an earlier one has it."""
    found: dict[str, str] = {}
    for name in dict.fromkeys(names):
        own, taken = colour(name), set(found.values())
        found[name] = own if own not in taken else _free(taken, is_warm=own in _WARM)
    return found


def colours_in(steps: Iterable[Step]) -> dict[str, str]:
    """Later steps change no colour that an earlier one has shown."""
    return distinct_colours(part.name for step in steps for part in step.components)


@cache
def _rule_colours() -> dict[str, str]:
    """Rewards take cool colours and penalties warm ones, in the order that the rules list them."""
    colours = dict(_BOOKKEEPING)
    for env in registry.environments():
        prices = [price for rules in env.built_in_rules.values() for price in rules.prices]
        for price in prices:
            # A name that another environment has too keeps its colour, which is then taken.
            taken = {colours.get(other.component) for other in prices}
            colours.setdefault(price.component, _free(taken, is_warm=price.value <= 0))
    return colours


def _free(taken: Collection[str | None], *, is_warm: bool) -> str:
    palette = _WARM if is_warm else _COOL
    choices = chain(palette, islice(_made_up(is_warm), _MOST_MADE_UP))
    return next((one for one in choices if one not in taken), palette[0])


def _made_up(is_warm: bool) -> Iterator[str]:
    first_hue, width = (0.86, 0.28) if is_warm else (0.24, 0.54)
    for number in count():
        hue = (first_hue + width * (number * _GOLDEN % 1)) % 1
        parts = hls_to_rgb(hue, (0.68, 0.36, 0.52)[number % 3], 0.55)
        yield "#" + bytes(round(255 * part) for part in parts).hex()
