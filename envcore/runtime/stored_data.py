"""Where a reset finds the collections, rules and servers that it names."""

from typing import Protocol

from envcore.core.contract.connection import Servers
from envcore.core.contract.environment import Environment
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection, Task


class StoredData(Servers, Protocol):
    def collection(self, env: str, name: str) -> Collection: ...

    def rules(self, env: str) -> dict[str, Rules]:
        """Those that people saved."""


def find_collection(stored: StoredData, env: Environment, name: object) -> Collection | None:
    return stored.collection(env.name, name) if name and isinstance(name, str) else None


def find_collection_task(stored: StoredData, env: Environment, name: object) -> Task | None:
    return env.collection_task(find_collection(stored, env, name))


def find_rules(
    stored: StoredData, env: Environment, task: Task, name: str | None, *, sparse: bool
) -> Rules:
    """The store is not opened for built-in rules."""
    is_built_in = name is None or name.strip().lower() in env.rules_for(task, {})
    return env.rules(task, name, sparse=sparse, saved={} if is_built_in else stored.rules(env.name))
