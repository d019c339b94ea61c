"""Playthrough's environment core.

The names in `__all__` are the public Python interface, with those of `adapters.gymnasium` and
`adapters.trl`. Every other submodule is internal.
"""

from envcore.authoring.checks import check
from envcore.core.contract.game import Action, Game
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError, PlaythroughError
from envcore.core.rewards.rules import Finding
from envcore.notebook import Frames, frames
from envcore.runtime.python_api import Env, make
from envcore.runtime.recorder import Recorder, record
from envcore.runtime.reply import Reply

__all__ = [
    "Action",
    "ConflictError",
    "Env",
    "Finding",
    "Frames",
    "Game",
    "InvalidInputError",
    "NotFoundError",
    "PlaythroughError",
    "Recorder",
    "Reply",
    "check",
    "frames",
    "make",
    "record",
]
