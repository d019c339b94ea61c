"""The office's resets and steps against the calendar's, in memory and stored."""

import os
import tempfile
import time
from statistics import mean, median

from envcore import make, registry

EPISODES = 280
NAMES = ("calendar", "office")


def timed(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def measure(store):
    """The two take turns, so that a busy moment slows both. Each plays its reference solution."""
    players = {name: make(name, store=store) for name in NAMES}
    resets, steps = ({name: [] for name in NAMES} for _ in range(2))
    for index in range(EPISODES):
        for name, player in players.items():
            env = registry.environment(name)
            options = env.task_and_seed(index, first_seed=1000 * store)
            resets[name].append(timed(player.reset, **options))
            scenario = env.scenario(
                env.task(options["task_id"]), options["seed"], env.options(), None
            )
            steps[name] += [timed(player.step, call) for call in scenario.hidden["solution"]]
    return {"reset": (median, resets), "median step": (median, steps), "mean step": (mean, steps)}


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLAYTHROUGH_DB"] = f"sqlite:///{folder}/office.db"
        for where, store in (("in memory", False), ("stored", True)):
            for what, (average, times) in measure(store).items():
                calendar, office = (average(times[name]) for name in NAMES)
                print(
                    f"{where:9}  {what:11}  calendar {calendar:5.2f} ms  "
                    f"office {office:5.2f} ms  {office / calendar:.1f}x"
                )
    print("Targets: a reset at most 3x, a step at most 2x.")


if __name__ == "__main__":
    main()
