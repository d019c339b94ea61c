"""The ways in which a task is made harder, and which of them a seed gets."""

from functools import cache
from itertools import combinations

from envcore.core.scenario import Split
from envcore.envs.office.tasks.chance import Chance

RULE = "rule_to_find"
SUPERSEDED = "superseded_rule"
SIDE_DUTY = "side_duty"
FORBIDDEN = "forbidden_result"
CHANGE = "change_half_way"
AMBIGUITY = "ambiguity"
FAULT = "fault"
PLANTED = "planted_instruction"

MECHANISMS = (RULE, SUPERSEDED, SIDE_DUTY, FORBIDDEN, CHANGE, AMBIGUITY, FAULT, PLANTED)
USUAL_COUNT = 5
HELD_OUT_PAIRS = ({SUPERSEDED, RULE}, {AMBIGUITY, FAULT})
"""Only test scenarios have both of a pair, except where the count leaves no choice."""


def mix(count: int, split: Split, random: Chance) -> tuple[str, ...]:
    return random.choice(_mixes(count, is_test=split == "test"))


@cache
def _mixes(count: int, *, is_test: bool) -> list[tuple[str, ...]]:
    every = list(combinations(MECHANISMS, count))
    own = [one for one in every if any(pair <= set(one) for pair in HELD_OUT_PAIRS) == is_test]
    return own or every
