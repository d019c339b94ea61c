"""Serving the API alone, in one process or several."""

import gc
import logging
import multiprocessing
import os
import secrets
import signal
import threading
from multiprocessing.connection import wait

import uvicorn
from starlette.types import ASGIApp

from envcore.runtime import operator_log
from envcore.runtime.service import EpisodeService
from envcore.server.application import create_standalone_api
from envcore.server.direct_sockets import DirectSocket
from envcore.server.guests import SHARED_SALT
from envcore.store.store import Store

_log = logging.getLogger(__name__)


def serve(host: str, port: int, workers: int) -> None:
    """Uvicorn starts a worker again if it dies."""
    os.environ[SHARED_SALT] = secrets.token_hex(16)
    uvicorn.run(
        f"{__name__}:{worker.__name__}",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws=DirectSocket,
        # A reply is a few kilobytes, which take longer to compress than to send.
        ws_per_message_deflate=False,
        # At lower levels it logs each query, and a sign-in link has its token there.
        log_level="warning",
    )


def worker() -> ASGIApp:
    operator_log.configure()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=[parent.sentinel], daemon=True).start()
    api = create_standalone_api(EpisodeService(Store()))
    # What is loaded by now stays, so no collection need look at it again.
    gc.freeze()
    # Steps leave few cycles, and looking for them more often took a tenth of a busy server's time.
    gc.set_threshold(100_000)
    if parent:
        _log.info("A worker has started.")
    return api


def _stop_after(parent: int) -> None:
    """A worker whose parent was killed would otherwise hold the port for ever."""
    wait([parent])
    signal.raise_signal(signal.SIGTERM)
