"""How long one episode of another tool's log may be."""

from envcore.core.errors import TooLargeError

MAX_STEPS = 100_000


def require_few_steps(count: int) -> None:
    if count > MAX_STEPS:
        raise TooLargeError(
            f"The episode is over the limit of {MAX_STEPS:,} steps, messages or spans."
        )
