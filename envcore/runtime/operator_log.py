"""Setting up the log that a server writes to standard error."""

import logging
import os
import sys

from envcore.core.errors import InvalidInputError

LEVEL = "PLAYTHROUGH_LOG"
LEVELS = ("debug", "info", "warning", "error")

_log = logging.getLogger("envcore")


def choose_level(level: str | None) -> None:
    """For this process and those that it starts."""
    if level:
        os.environ[LEVEL] = level
    configure()


def configure() -> None:
    """Only our own logger: at their lower levels, libraries log addresses, keys and messages."""
    level = os.environ.get(LEVEL, "").strip().lower() or "info"
    if level not in LEVELS:
        raise InvalidInputError(f"--log-level and {LEVEL} take one of {', '.join(LEVELS)}.")
    _log.setLevel(level.upper())
    _log.handlers, _log.propagate = [_handler()], False


def _handler() -> logging.Handler:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.logging import RichHandler

        return RichHandler(console=Console(stderr=True), show_path=False, log_time_format="%X")
    handler = logging.StreamHandler()
    line = "%(asctime)s %(levelname)s [%(process)d] %(message)s"
    handler.setFormatter(logging.Formatter(line, "%Y-%m-%dT%H:%M:%S%z"))
    return handler
