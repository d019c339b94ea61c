"""Errors whose message is a sentence for the person or agent that caused them."""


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


class ServerError(PlaythroughError):
    """A server that an episode needs cannot be reached, or refuses to start it."""


class NotSetUpError(ServerError):
    """The operator has not set that server up, so asking again will not help."""


class SignInError(ForbiddenError):
    """Nobody has signed in, or their token is no longer good."""


class TooFastError(PlaythroughError):
    """Past a limit that lifts by itself."""


def needs_extra(subject: str, extra: str) -> str:
    return f'{subject} needs the {extra} extra. In the clone: pip install -e ".[{extra}]"'
