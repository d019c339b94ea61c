"""Players' names: a model's, and keeping a person apart from the agent whose name they gave."""

import re
from typing import NamedTuple

from envcore.core.contract.environment import BUILT_IN_AGENTS

DASHBOARD = "dashboard"
"""The channel that people play in. On the others a program names itself."""

# The last is the form of `llm:MODEL`, `llm@ENDPOINT:MODEL` and `package.module:callable`.
_AN_AGENT = re.compile("|".join((*BUILT_IN_AGENTS, "learned", r"[\w.]+(@[\w.-]+)?:\S+")))
_A_MODEL = re.compile(r"llm(?:@(?P<endpoint>[^:]*))?(?::(?P<model>.*))?", re.DOTALL)
_LONGEST = 200


class ModelName(NamedTuple):
    endpoint: str
    """Empty for the one that is set by variables."""
    model: str

    def __str__(self) -> str:
        return f"llm{'@' * bool(self.endpoint)}{self.endpoint}:{self.model}"


def model_in(player: str) -> ModelName | None:
    if named := _A_MODEL.fullmatch(player):
        return ModelName((named["endpoint"] or "").strip().lower(), (named["model"] or "").strip())
    return None


def as_a_person(name: str) -> str:
    return f"{name[:_LONGEST]} (visitor)" if _AN_AGENT.fullmatch(name) else name
