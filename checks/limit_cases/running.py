"""Running one command under a cap on memory, in a process that has done its imports."""

import multiprocessing
import os
import resource
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.commands import PRELOADED, as_the_command
from tests.plugins import look_again

CAP_MEGABYTES = 1024
_KILLED_AFTER_SECONDS = 30

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([*PRELOADED, __name__, "envcore.envs.office"])


class Result(NamedTuple):
    status: int
    said: str
    seconds: float
    """Of the processor, since the machine may be shared."""
    megabytes: float


def run(folder, *arguments):
    """In `folder`, which holds its store and any plug-in."""
    cost, outputs = _CONTEXT.Array("d", 2), (Path(folder, "out"), Path(folder, "err"))
    process = _CONTEXT.Process(target=_capped, args=(arguments, folder, outputs, cost))
    process.start()
    process.join()
    said = "".join(path.read_text() for path in outputs)
    for path in outputs:
        path.unlink()
    return Result(process.exitcode, said, *cost)


def _capped(arguments, folder, outputs, cost):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_MEGABYTES * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (_KILLED_AFTER_SECONDS,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path.append(str(folder))
    look_again()
    # Each thread's own heap would reserve addresses that it never uses.
    settings = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    settings["PLAYTHROUGH_DB"] = f"sqlite:///{folder}/store.db"
    try:
        as_the_command(arguments, folder, os.environ | settings, outputs)
    finally:
        own, others = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        seconds = time.process_time() + others.ru_utime + others.ru_stime
        cost[:] = seconds, max(own.ru_maxrss, others.ru_maxrss) / 1024
