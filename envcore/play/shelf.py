"""Where a reset finds the collections, rules and servers that it names."""

from typing import Protocol

from envcore.core.connection import Servers
from envcore.core.environment import Environment
from envcore.core.rules import Rules, built_in_rules
from envcore.core.scenario import Collection, Task


class Shelf(Servers, Protocol):
    def collection(self, env: str, name: str) -> Collection: ...

    def rules(self, env: str) -> dict[str, Rules]:
        """Those that people saved."""


def find_rules(
    shelf: Shelf, env: Environment, task: Task, name: str | None, *, sparse: bool
) -> Rules:
    """The shelf is not opened for built-in rules."""
    is_built_in = name is None or name.strip().lower() in built_in_rules(env.name)
    return env.rules(task, name, sparse=sparse, saved={} if is_built_in else shelf.rules(env.name))
