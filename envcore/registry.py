"""The environments that exist. Each package exposes one `environment`, loaded on first use."""

from functools import cache
from importlib import import_module

from envcore.core.environment import Environment
from envcore.core.errors import NotFoundError
from envcore.core.files import FileFormat
from envcore.core.reading import LogReader

PACKAGES = {"email": "envcore.inbox", "calendar": "envcore.calendar"}
DEFAULT = "email"
# Mail has options of its own; the rest import and export through their `file_format`.
WITHOUT_OWN_COMMANDS = [name for name in PACKAGES if name != "email"]


@cache
def environment(name: str) -> Environment:
    if name not in PACKAGES:
        raise NotFoundError(f"There is no environment {name!r}. Choose from {', '.join(PACKAGES)}.")
    found: Environment = import_module(PACKAGES[name]).environment
    return found


def reader(name: str) -> LogReader:
    """For a stored episode, whose environment need not be one that can be played here."""
    return environment(name) if name in PACKAGES else LogReader()


def environments() -> list[Environment]:
    return [environment(name) for name in PACKAGES]


def file_format(name: str) -> FileFormat:
    if (found := environment(name).file_format) is None:
        raise NotFoundError(f"The {name} environment has no file format.")
    return found
