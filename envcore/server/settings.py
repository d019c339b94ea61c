"""The settings that a server starts with, for the operator's log."""

import logging

from envcore import registry
from envcore.runtime.hosts import THIS_MACHINE
from envcore.runtime.visitors import configured_mode
from envcore.server.guard import allowed_names
from envcore.server.wire import RELEASE
from envcore.store.engines import without_secrets
from envcore.store.store import Store

_log = logging.getLogger(__name__)


def log_settings(store: Store, host: str, port: int, workers: int = 1) -> None:
    mode = configured_mode()
    settings = {
        "address": f"{host}:{port}",
        "workers": workers,
        "access": "sign-in" if mode == "open" and host not in THIS_MACHINE else mode,
        "store": without_secrets(store.database.engine.url),
        "hosts": ",".join(sorted(allowed_names())),
        "environments": ",".join(registry.names()),
    }
    listed = " ".join(f"{name}={value}" for name, value in settings.items())
    _log.info("Playthrough %s is starting: %s", RELEASE, listed)
