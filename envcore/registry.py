"""The environments that exist. Each package exposes one `environment`, loaded on first use."""

from functools import cache
from importlib import import_module

from envcore.core.contract.environment import Environment, Simulation
from envcore.core.contract.files import FileFormat
from envcore.core.contract.reading import LogReader
from envcore.core.errors import NotFoundError
from envcore.envs.openenv.environment import PREFIX, Remote

PACKAGES = {"email": "envcore.envs.email", "calendar": "envcore.envs.calendar"}
DEFAULT = "email"
# Mail has options of its own; the rest import and export through their `file_format`.
WITHOUT_OWN_COMMANDS = [name for name in PACKAGES if name != "email"]


@cache
def simulation(name: str) -> Simulation:
    if name not in PACKAGES:
        raise NotFoundError(f"There is no environment {name!r}. Choose from {', '.join(PACKAGES)}.")
    found: Simulation = import_module(PACKAGES[name]).ENVIRONMENT
    return found


def environment(name: str) -> Environment:
    """One of ours, or `openenv:NAME` for a server that the operator has added."""
    return Remote(name) if name.startswith(PREFIX) else simulation(name)


def reader(name: str) -> LogReader:
    """For a stored episode, whose environment need not be one that can be played here."""
    return environment(name) if name in PACKAGES or name.startswith(PREFIX) else LogReader()


def environments() -> list[Simulation]:
    return [simulation(name) for name in PACKAGES]


def file_format(name: str) -> FileFormat:
    if (found := environment(name).file_format) is None:
        raise NotFoundError(f"The {name} environment has no file format.")
    return found
