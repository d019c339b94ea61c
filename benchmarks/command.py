"""Timing a whole command, as its user waits for it."""

import json
import os
import subprocess
import time

from tests.servers import PLAYTHROUGH


def timed(database, *arguments, stderr=None):
    """What it printed as JSON, its seconds and its peak megabytes."""
    env = os.environ | {"PLAYTHROUGH_DB": f"sqlite:///{database}"}
    command, started = [*PLAYTHROUGH, *arguments, "--json"], time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=stderr) as process:
        printed = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return printed, time.perf_counter() - started, usage.ru_maxrss / 1024
