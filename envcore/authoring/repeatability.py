"""Whether the same seed and actions give the same episode, and if not, why."""

import gc
import json
import linecache
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

from envcore import registry
from envcore.authoring.trials import Trial, short_trials
from envcore.core import rerun
from envcore.core.contract.environment import Environment
from envcore.core.data import content_hash
from envcore.core.episode import Episode

CLOCK, CHANCE, UNREPEATABLE = "wall clock", "global random state", "not repeatable"
_ADVICE = {
    CLOCK: "reads the real time, so a replay would differ. Keep a clock in the scenario, and move "
    "it on in each step.",
    CHANCE: "takes chance from outside the episode, so a replay would differ. Use self.random, "
    "or a generator that is seeded from it.",
}
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "now", "utcnow", "today")
# These read the clock only when they are given no time.
_CLOCKS_BY_DEFAULT = ("asctime", "ctime", "gmtime", "localtime", "strftime")
_STRING = "'[^']*'|\"[^\"]*\""
_GLOBAL_GENERATOR = random.random.__self__  # type: ignore[attr-defined]
# They read the clock without its reaching the episode.
_HARMLESS = ("logging", "importlib", "_frozen_importlib", "threading")
_OTHER_PROCESSES = (("1", "Pacific/Chatham"), ("2", "America/Adak"))


def faults(env: Environment) -> Iterator[tuple[str, str]]:
    first, causes = _watched(env)
    yield from causes.items()
    if causes:
        return
    prints = list(map(_fingerprint, first))
    if trial := _first_to_differ(first, prints, list(map(_fingerprint, short_trials(env)))):
        yield UNREPEATABLE, (
            f"Played twice, {trial.place} gave two different episodes. Look for a generator "
            "without a seed, or for state that is kept in the class or the module."
        )  # fmt: skip
        return
    for elsewhere in _in_other_processes(env):
        if trial := _first_to_differ(first, prints, elsewhere):
            yield UNREPEATABLE, (
                f"In another process, {trial.place} gave a different episode. Look for the order "
                "of a set, hash(), the local time zone, or a value that is drawn on import."
            )  # fmt: skip
    for trial in first:
        if trial.episode and (verdict := _verified_as_stored(env, trial.episode)).step is not None:
            yield UNREPEATABLE, (
                f"Once stored, {trial.place} does not verify. {verdict.message} A database may "
                "put a dict's keys in another order, so sort them, or use a list."
            )  # fmt: skip


def _watched(env: Environment) -> tuple[list[Trial], dict[str, str]]:
    """A clock that is read for its date gives the same episode all day, so calls are watched."""
    causes: dict[str, str] = {}

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and (kind := _kind_of(called, frame)) and (place := _caller(frame)):
            causes.setdefault(kind, f"{place} {_ADVICE[kind]}")

    numpy_state, watcher = _numpy_state(), sys.getprofile()
    # A collection would run other people's callbacks on top of the environment's frames.
    collects = gc.isenabled()
    gc.disable()
    sys.setprofile(watch)
    try:
        trials = short_trials(env)
    finally:
        sys.setprofile(watcher)
        if collects:
            gc.enable()
    if _numpy_state() != numpy_state:
        causes.setdefault(CHANCE, f"A function of numpy.random {_ADVICE[CHANCE]}")
    return trials, causes


def _kind_of(called: Any, frame: FrameType) -> str | None:
    owner = getattr(called, "__self__", None)
    if owner is _GLOBAL_GENERATOR or called is os.urandom:
        return CHANCE
    if owner is time and called.__name__ in _CLOCKS_BY_DEFAULT:
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        return CLOCK if re.search(rf"{called.__name__}\(({_STRING})?\)", line) else None
    is_time = owner is time or (isinstance(owner, type) and issubclass(owner, date))
    return CLOCK if is_time and called.__name__.removesuffix("_ns") in _CLOCKS else None


def _caller(frame: FrameType) -> str | None:
    """The environment's own line, unless the call is the core's or harmless."""
    own: list[tuple[str, str]] = []
    for outer, line in walk_stack(frame):
        module = str(outer.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package in _HARMLESS:
            return None
        if package == "envcore" and not module.startswith("envcore.envs."):
            break
        if package not in sys.stdlib_module_names:
            own.append((package, f"Line {line} of {Path(outer.f_code.co_filename).name}"))
    # The core called the outermost, and what lies within it may be a library's.
    return next((place for package, place in own if package == own[-1][0]), None)


def _numpy_state() -> str:
    """Its functions are compiled, and so cannot be watched."""
    import numpy.random

    state: Any = numpy.random.get_state()
    return repr((state[1].tolist(), *state[2:]))


def _fingerprint(trial: Trial) -> str:
    if trial.episode is None:
        return ""
    unrepeatable: Any = {"header": True, "steps": {"__all__": {"at"}}}
    return content_hash(trial.episode.model_dump(mode="json", exclude=unrepeatable))


def _first_to_differ(trials: list[Trial], ours: list[str], theirs: list[str]) -> Trial | None:
    pairs = zip(trials, ours, theirs, strict=False)
    return next((trial for trial, one, other in pairs if one != other), None)


def _in_other_processes(env: Environment) -> list[list[str]]:
    """Two, so that at least one has another hash seed than this process."""
    started = [
        subprocess.Popen(
            [sys.executable, "-m", __name__, env.name],
            env={**os.environ, "PYTHONHASHSEED": seed, "TZ": zone, "PYTHONPATH": _search_path()},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        for seed, zone in _OTHER_PROCESSES
    ]
    lasts = [process.communicate()[1].decode().strip().rpartition("\n")[2] for process in started]
    return [last.split(",") for last in lasts]


def _search_path() -> str:
    return os.pathsep.join(filter(None, sys.path))


def _verified_as_stored(env: Environment, episode: Episode) -> rerun.Verdict:
    text = json.dumps(episode.model_dump(mode="json"), sort_keys=True)
    return rerun.verify(env, Episode.model_validate_json(text))


if __name__ == "__main__":
    # Not on standard output, where the environment may be printing.
    found = map(_fingerprint, short_trials(registry.environment(sys.argv[1])))
    print("\n" + ",".join(found), file=sys.stderr)
