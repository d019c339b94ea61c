"""Writing a new environment's package from the one in `data/scaffold`."""

import re
from pathlib import Path

from envcore import registry
from envcore.core.contract.reading import RECORDED
from envcore.core.data import quoted
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.core.paths import DATA

_PLACEHOLDER = "ENV_NAME"
_MODULE = "playthrough_scaffold"
_FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "game.py": f"src/{_MODULE}/__init__.py",
    "test_game.py": "tests/test_game.py",
}


def write_package(name: str, parent: Path) -> Path:
    """Returns the file that holds the game."""
    if not registry.NAME.fullmatch(name) or not name[-1].isalnum():
        raise InvalidInputError(
            f"{quoted(name)} cannot name an environment. Use up to 60 letters, digits, - or _, "
            "with a letter first and a letter or digit last, as in word-game."
        )
    if name in (RECORDED, *registry.names(), *registry.failures()):
        raise ConflictError(f"The name {name} is taken by an installed environment.")
    if (folder := parent / name).exists() and (folder.is_file() or any(folder.iterdir())):
        raise ConflictError(f"{folder} exists already. Choose another name, or remove it.")
    module = "playthrough_" + re.sub("[-_]+", "_", name.lower())
    names = {_PLACEHOLDER: name, _MODULE: module}

    def filled(text: str) -> str:
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    for template, place in _FILES.items():
        text = (DATA / "scaffold" / template).read_text(encoding="utf-8")
        (file := folder / filled(place)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(filled(text), encoding="utf-8")
    return folder / filled(_FILES["game.py"])
