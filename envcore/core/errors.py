"""Errors whose message is a sentence for the person or agent that caused them."""

import traceback
from pathlib import Path


class PlaythroughError(Exception):
    """Base of every error that Playthrough raises on purpose."""


class InvalidInputError(PlaythroughError, ValueError):
    """A malformed action, option or file. Nothing was changed."""


class NotFoundError(PlaythroughError, LookupError):
    """No such episode, collection, email or environment."""


class ConflictError(PlaythroughError):
    """The request does not fit the episode as it stands: ended, not started, or moved on."""


class ForbiddenError(PlaythroughError):
    """The request is understood and not allowed."""


class TooLargeError(InvalidInputError):
    """Input past a stated limit."""


class StoreError(PlaythroughError):
    """The database cannot be opened, read or written."""


class StoreBusyError(StoreError):
    """Others held the database for longer than a request may wait. Nothing was changed."""


class ServerError(PlaythroughError):
    """A server that an episode needs cannot be reached, or refuses to start it."""


class NotSetUpError(ServerError):
    """The operator has not set that server up, so asking again will not help."""


class SignInError(ForbiddenError):
    """Nobody has signed in, or their token is no longer good."""


class TooFastError(PlaythroughError):
    """Past a limit that lifts by itself."""


class PluginError(PlaythroughError):
    """An environment's own code failed: it could not be loaded, or it raised."""


def described(error: BaseException, folder: Path, *, only_there: bool = False) -> str:
    """Someone else's error, with the last line of their code in `folder` that it came through."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame for frame in frames if _is_in(folder, Path(frame.filename))]
    own = own if own or only_there else frames
    is_placed = own and not own[-1].filename.startswith("<")
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if is_placed else ""
    return f"{type(error).__name__}: {error}{place}"


def _is_in(folder: Path, file: Path) -> bool:
    """A virtual environment inside the folder is not theirs."""
    return file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts


def needs_extra(subject: str, extra: str) -> str:
    return f'{subject} needs the {extra} extra. In the clone: pip install -e ".[{extra}]"'
