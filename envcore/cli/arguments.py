"""Arguments that several commands take."""

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError


def pairs(given: list[str] | None, what: str, form: str) -> dict[str, str]:
    """Repeated arguments of the form A=B."""
    found: dict[str, str] = {}
    for pair in given or ():
        name, is_pair, value = pair.partition("=")
        if not is_pair:
            raise InvalidInputError(f"{what} takes {form}, not {quoted(pair)}.")
        if found.setdefault(name.strip(), value) != value:
            raise InvalidInputError(f"{what} gives {quoted(name)} twice.")
    return found
