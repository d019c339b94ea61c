"""Importing ten times the log should take ten times as long, in the same memory."""

import gzip
import json
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.command import print_growth, timed
from tests.logs import simulation, tau2_results

MEGABYTES = (0, 20, 200)
BOMB_MEGABYTES = 2_000


def long_simulation(number):
    """Of about 30 kB and 20 steps, as tau2-bench's airline conversations are."""
    played = simulation(str(number // 4), number % 3 > 0, number % 4)
    asked, called, answered, *ending = played["messages"]
    for turn in range(19):
        order = {f"item {n}": f"{number * 7919 + turn * 31 + n:x} is on its way" for n in range(36)}
        ending[:0] = [called, answered | {"content": json.dumps(order)}]
    return played | {"messages": [asked, *ending], "reward_info": {"reward": int(number % 3 > 0)}}


def write_log(path, megabytes):
    """One JSON document, which is the hard case. Returns how many episodes it holds."""
    start, end = tau2_results("generated", [None]).split("null")
    with path.open("w") as log:
        log.write(start)
        for number in count():
            log.write("," * bool(number) + json.dumps(long_simulation(number)))
            if log.tell() >= megabytes * 1e6:
                break
        log.write(end)
    return number + 1


def measure(label, database, path, added):
    with tempfile.TemporaryFile("w+") as errors:
        report, seconds, peak = timed(database, "import", "episodes", path, stderr=errors)
        errors.seek(0)
        shown = sum(line.endswith("%\n") for line in errors)
    if report["episodes"] != added:
        sys.exit(f"{label}: {report['episodes']} episodes were added, and not {added}.")
    print(
        f"{label:22} {added:6,} episodes {report['steps']:8,} steps {seconds:6.1f} s "
        f"{peak:4.0f} MB  {shown} lines of progress"
    )
    return seconds, peak


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, results = Path(name), []
        for size in MEGABYTES:
            path, database = folder / f"{size}.json", folder / f"{size}.db"
            results.append(measure(f"{size} MB", database, path, write_log(path, size)))
        measure("the same again", database, path, 0)

        cut = (folder / f"{MEGABYTES[1]}.json").read_bytes()[:10_000_000]
        (folder / "cut.json").write_bytes(cut)
        measure("cut off", folder / "cut.db", folder / "cut.json", cut.count(b"task_id") - 1)

        (folder / "bomb.jsonl.gz").write_bytes(gzip.compress(b" " * 10**6) * BOMB_MEGABYTES)
        measure("unpacks to 2 GB", folder / "bomb.db", folder / "bomb.jsonl.gz", 0)
    print_growth(results)


if __name__ == "__main__":
    main()
