"""What a user is told of an error, and what the operator's log gets under the same id.

An error's message may quote a mail or a key, so the log gets only kinds, codes and places.
"""

import logging
import secrets
import traceback
from collections.abc import Iterator

from envcore.core.errors import (
    NotSetUpError,
    PlaythroughError,
    PluginError,
    ServerError,
    StoreBusyError,
    StoreError,
)

_log = logging.getLogger(__name__)
_ID = "playthrough_error_id"
_CODES = ("sqlite_errorname", "sqlstate", "strerror")


def told(error: BaseException) -> str:
    """An error that is not the user's doing is logged, once, and gets an id."""
    if not isinstance(error, PlaythroughError):
        return f"Something went wrong in the server. (Error id: {_logged(error)})"
    is_ours = isinstance(error, StoreError | ServerError | PluginError)
    if is_ours and not isinstance(error, NotSetUpError):
        return f"{error} (Error id: {_logged(error)})"
    return str(error)


def _logged(error: BaseException) -> str:
    if _ID not in vars(error):
        vars(error)[_ID] = secrets.token_hex(4)
        _log.error("Error %s: %s", vars(error)[_ID], _description(error))
    return str(vars(error)[_ID])


def _description(error: BaseException) -> str:
    if isinstance(error, StoreBusyError):
        return str(error)
    causes = list(_with_causes(error))
    kinds = ", caused by ".join(map(_kind, causes))
    if isinstance(error, PlaythroughError):
        places = traceback.extract_tb(causes[-1].__traceback__)[-1:]
        return kinds + "".join(f", at {at.filename}:{at.lineno}" for at in places)
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    return f"{kinds}\nTraceback (most recent call last):\n{frames}"


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if error.__cause__ and error.__cause__ is not error:
        yield from _with_causes(error.__cause__)


def _kind(error: BaseException) -> str:
    codes = (getattr(error, name, None) for name in _CODES)
    return type(error).__name__ + "".join(f" ({code})" for code in codes if code)
