"""Input past a limit is refused quickly in little memory. Other input costs in proportion.

    python -m checks.input_limits [WORDS]...

With words, only the cases that have one of them in their name are run. It needs Linux.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import ExitStack, chdir, closing, contextmanager
from operator import attrgetter
from pathlib import Path

from checks.limit_cases.commands import SERVERS
from checks.limit_cases.growing import GROWING
from checks.limit_cases.oversized import OVERSIZED
from checks.limit_cases.running import CAP_MEGABYTES, run

MOST_SECONDS = 5
# Linear growth gives 10 and quadratic growth 100. The rest is room for noise.
MOST_GROWTH = 15
# A smaller difference in peak memory is lost in the way that memory is allotted.
LEAST_MEGABYTES = 4
# Other work on the machine only adds time, so the best run counts.
TRIES = 3
# A long run is less likely than a short one to miss all such work. One that is too slow by its own
# doing stays so.
MOST_TRIES = 8
# A run is noted before its first episode, and stays as the record of the failure.
_NOT_INPUT = ("runs",)


@contextmanager
def new_folder(empty_store):
    with tempfile.TemporaryDirectory() as name, chdir(name), SERVERS:
        shutil.copy(empty_store, name)
        yield Path(name)


def stored(folder, but=()):
    """Closing the store also leaves all of it in one file, which can be copied."""
    with closing(sqlite3.connect(folder / "store.db")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: database.execute(f'SELECT * FROM "{name}"').fetchall()
            for (name,) in tables
            if name not in (*_NOT_INPUT, *but)
        }


def refusal(empty_store, words, make, may_change=()):
    """Its figures, and what is wrong."""
    with new_folder(empty_store) as folder:
        command, before = make(), stored(folder, may_change)
        result = run(folder, *command)
        for _ in range(TRIES - 1):
            if result.seconds > MOST_SECONDS:
                result = min(result, run(folder, *command), key=attrgetter("seconds"))
        faults = {
            f"exit status {result.status}": result.status != 1,
            "a traceback": "Traceback" in result.said,
            f"no {words!r} in {result.said[-200:]!r}": words not in result.said,
            "slow": result.seconds > MOST_SECONDS,
            "something was stored": stored(folder, may_change) != before,
        }
    return f"{result.seconds:5.1f} s {result.megabytes:5.0f} MB", faults


def growth(empty_store, usual, make):
    """The least input stands for start-up. The sizes take turns, so a busy spell slows them all."""
    with ExitStack() as stack:
        trials = {}
        for size in (1, usual, 10 * usual):
            folder = stack.enter_context(new_folder(empty_store))
            command, contents = make(size), stored(folder)
            trials[size] = folder, command, contents, (folder / "store.db").read_bytes()
        results = {size: [] for size in trials}
        for done in range(MOST_TRIES):
            if done >= TRIES and not any(_judged(usual, results)[1].values()):
                break
            for size, (folder, command, contents, before) in trials.items():
                (folder / "store.db").write_bytes(before)
                results[size].append(result := run(folder, *command))
                if result.status or stored(folder) == contents:
                    return "", {f"{size:,} were not stored: {result.said[-200:]!r}": True}
    return _judged(usual, results)


def _judged(usual, results):
    costs = [
        (min(r.seconds for r in runs), min(r.megabytes for r in runs)) for runs in results.values()
    ]
    (small, small_mb), (large, large_mb) = (
        (seconds - costs[0][0], max(megabytes - costs[0][1], 0)) for seconds, megabytes in costs[1:]
    )
    faults = {
        "too quick to measure": small <= 0,
        "time grows faster than the input": large > MOST_GROWTH * small,
        "memory grows faster than the input": large_mb
        > MOST_GROWTH * max(small_mb, LEAST_MEGABYTES),
    }
    times = f"{small:5.2f} s {large:5.2f} s {large / small:5.1f}x"
    return f"{usual:6,} {times} {small_mb:4.0f} MB {large_mb:4.0f} MB", faults


def main(wanted):
    tables = {
        f"Past a limit, with memory capped at {CAP_MEGABYTES:,} MB": (OVERSIZED, refusal),
        "The usual size and ten times it, without start-up": (GROWING, growth),
    }
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        run(folder, "server", "list")
        stored(Path(folder))
        for title, (cases, measure) in tables.items():
            print(title)
            for name, case in cases.items():
                if wanted and not any(word in name for word in wanted):
                    continue
                figures, faults = measure(Path(folder, "store.db"), *case)
                verdicts.append(found := "; ".join(fault for fault in faults if faults[fault]))
                print(f"  {name:44} {figures}  {'FAILS: ' * bool(found)}{found}", flush=True)
    print(f"{verdicts.count('')} of {len(verdicts)} cases pass.")
    sys.exit(any(verdicts) or not verdicts)


if __name__ == "__main__":
    main(sys.argv[1:])
