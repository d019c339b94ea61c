"""Keeping a person's results apart from those of the agent whose name they gave."""

import re

from envcore.core.contract.environment import BUILT_IN_AGENTS

DASHBOARD = "dashboard"
"""The channel that people play in. On the others a program names itself."""

# The last is the form of `llm:MODEL` and `package.module:callable`.
_AN_AGENT = re.compile("|".join((*BUILT_IN_AGENTS, "learned", r"[\w.]+:\S+")))
_LONGEST = 200


def as_a_person(name: str) -> str:
    return f"{name[:_LONGEST]} (visitor)" if _AN_AGENT.fullmatch(name) else name
