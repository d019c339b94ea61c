"""The environments that exist. Each package exposes one `environment`, loaded on first use."""

from functools import cache
from importlib import import_module

from envcore.core.environment import Environment
from envcore.core.errors import NotFoundError

PACKAGES = {"email": "envcore.inbox"}
DEFAULT = "email"


@cache
def environment(name: str) -> Environment:
    if name not in PACKAGES:
        raise NotFoundError(f"There is no environment {name!r}. Choose from {', '.join(PACKAGES)}.")
    found: Environment = import_module(PACKAGES[name]).environment
    return found


def environments() -> list[Environment]:
    return [environment(name) for name in PACKAGES]
