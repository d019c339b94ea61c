"""The installed environments. Ours are found as anyone's are: by entry point, on first use."""

import pkgutil
import re
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from envcore.core.contract.environment import Environment
from envcore.core.contract.files import FileFormat
from envcore.core.contract.game import Game
from envcore.core.contract.game_environment import GameEnvironment
from envcore.core.contract.reading import RECORDED, LogReader
from envcore.core.contract.recorded import Recorded
from envcore.core.data import quoted
from envcore.core.errors import NotFoundError, PluginError, described

GROUP = "playthrough.envs"
DEFAULT = "email"
"""It answers at the API's root, and its collections are those that people label."""
NAME = re.compile(r"[A-Za-z][\w-]{0,59}", re.ASCII)
REMOTE = "openenv:"
"""Before the name of a server that the operator has added."""


def environment(name: str) -> Environment:
    if name.startswith(REMOTE):
        remote: Environment = pkgutil.resolve_name("envcore.envs.openenv.environment:Remote")(name)
        return remote
    if name not in _entries():
        advice = f"Choose from {', '.join(_entries())}." if _entries() else _INSTALL_AGAIN
        raise NotFoundError(f"There is no environment {quoted(name)} installed. {advice}")
    if isinstance(found := _loaded(name), str):
        raise PluginError(found)
    return found


def environments() -> list[Environment]:
    """Those that load: the default, the rest of ours, and then other people's."""
    return [found for found in map(_loaded, _entries()) if isinstance(found, Environment)]


def names() -> list[str]:
    return [env.name for env in environments()]


def failures() -> dict[str, str]:
    """By name, a sentence on each plug-in that is installed and does not work."""
    found = {name: why for name in _entries() if isinstance(why := _loaded(name), str)}
    for name, (first, *others) in _entries().items():
        for other in others:
            found[f"{name} ({_package(other)})"] = (
                f"The environment {name} of {_package(other)} is not loaded, because "
                f"{_package(first)} has one of that name."
            )
    return found


def is_playable(name: str) -> bool:
    return name.startswith(REMOTE) or (name in _entries() and not isinstance(_loaded(name), str))


def reader(name: str) -> LogReader:
    """For a stored episode, whose environment need not be installed."""
    if is_playable(name):
        return environment(name)
    if name == RECORDED:
        return Recorded()
    plain = LogReader()
    plain.name, plain.title = name, f"{name} (not installed)"
    return plain


def part(name: str, which: Literal["view", "commands", "learner", "auditor"]) -> Any:
    """One of the parts that an environment names, imported. None if it has no such part."""
    path = getattr(reader(name), which, None)
    return pkgutil.resolve_name(path) if path else None


def file_format(name: str) -> FileFormat:
    if (found := environment(name).file_format) is None:
        raise NotFoundError(f"The {name} environment has no file format.")
    return found


_INSTALL_AGAIN = "After updating a clone, install it again: pip install -e ."


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    def place(entry: EntryPoint) -> tuple[bool, bool, str]:
        return not entry.value.startswith("envcore."), entry.name != DEFAULT, entry.name

    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=GROUP), key=place):
        found.setdefault(entry.name, []).append(entry)
    return found


@cache
def _loaded(name: str) -> Environment | str:
    """Or why it cannot be."""
    entry = _entries()[name][0]
    try:
        if name == RECORDED or not NAME.fullmatch(name):
            raise ValueError("A name is a letter and up to 59 letters, digits, - or _")
        found = entry.load()
        if isinstance(found, type) and issubclass(found, Game):
            return GameEnvironment(name, found)
        if not isinstance(found, Environment) or found.name != name:
            raise TypeError(f"{entry.value} should be a subclass of envcore.Game")
    except (Exception, SystemExit) as error:
        return f"The environment {name} cannot be loaded: {_cause(error, entry)}."
    return found


def _cause(error: BaseException, entry: EntryPoint) -> str:
    spec = find_spec(entry.value.partition(":")[0].partition(".")[0])
    folder = Path(spec.origin).parent if spec and spec.origin else Path.cwd()
    return described(error, folder, only_there=True)


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.value
