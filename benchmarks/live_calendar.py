"""Stored steps a second on Radicale, with the read cache on and off, against the simulator."""

import os
import tempfile
import time
from pathlib import Path

from envcore.envs.calendar.actions import call
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.radicale import Radicale, write_settings

EPISODES = 8
ROUNDS = 3


def measure(service, **options):
    """Three reads for each write, on a task's own world."""
    resetting, stepping, steps, requests = 0.0, 0.0, 0, 0
    for seed in range(EPISODES):
        began = time.perf_counter()
        episode = service.start(
            "calendar", {"task_id": "three_zones", "seed": seed, **options}, "agent"
        )
        resetting += time.perf_counter() - began
        *_, booking, _ = episode.scenario.hidden["solution"]
        read = call("list_events", calendarId="primary")
        began = time.perf_counter()
        for action in (read, read, read, booking) * ROUNDS:
            step = service.step(episode.id, action).steps[-1]
            assert step.observation["status"] == "success"
            steps, requests = steps + 1, requests + (step.traffic.requests if step.traffic else 0)
        stepping += time.perf_counter() - began
        service.stop(episode.id)
    return steps / stepping, requests / steps, resetting / EPISODES


def main():
    with tempfile.TemporaryDirectory() as name, Radicale(folder := Path(name)) as server:
        service = EpisodeService(Store(server.db))
        results = {"simulator": measure(service)}
        for title, seconds in (("live, cache on", 30), ("live, cache off", 0)):
            path = write_settings(folder / "caldav.toml", server.url, cache_seconds=seconds)
            os.environ["PLAYTHROUGH_CALDAV"] = path
            results[title] = measure(service, backend="caldav")
    for title, (rate, requests, reset) in results.items():
        share = rate / results["simulator"][0]
        print(
            f"{title:16}{rate:6.1f} steps/s ({share:.3f}x), {requests:.1f} requests a step, ",
            end="",
        )
        print(f"reset {reset * 1000:.0f} ms")


if __name__ == "__main__":
    main()
