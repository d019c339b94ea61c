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


def print_growth(results):
    """Of the seconds and megabytes for the least input, a small one and a large one."""
    (start_up, _), (small, small_mb), (large, large_mb) = results
    net = (large - start_up) / (small - start_up)
    print(f"Time {large / small:.1f}x, or {net:.1f}x without start-up.")
    print(f"Memory {large_mb / small_mb:.2f}x.")
