"""The server under load: a page beside busy agents, cold start, and memory."""

import argparse
import multiprocessing
import re
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.pages import LISTEN, floor_page, timed
from benchmarks.throughput import steps_a_second
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import choose, open_inbox
from tests.chromium import LAPTOP, launch
from tests.servers import api, dashboard
from tests.support import ANSWER


def megabytes(pid, field="VmRSS"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


def api_memory(folder, episodes):
    with api(folder, 2) as server:
        listings = Store(server.wait_for_workers(2).db).listings
        workers = server.workers()
        for share in (0, 0.1, 0.25, 0.5, 0.75, 1):
            while (stored := listings.count()) < episodes * share:
                steps_a_second(server.url, ANSWER, 64)
            sizes = " and ".join(f"{megabytes(pid):.0f}" for pid in workers)
            print(f"two api workers at {stored:,} episodes: {sizes} MB.")
        assert server.workers() == workers, "A worker was started again, with empty memory."


def seconds_to_start(page, server, text):
    began = time.perf_counter()
    with server:
        page.goto(server.url)
        page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)
        return time.perf_counter() - began


def cold_start(page, site, floor):
    """In turns, so that a slow spell of the machine falls on both."""
    (_, new), *rounds = [
        (seconds_to_start(page, floor, "Step 0"), seconds_to_start(page, site, "Play now"))
        for _ in range(8)
    ]
    theirs, ours = map(median, zip(*rounds, strict=True))
    print(f"cold start: {ours:.1f} s ({new:.1f} s on a new store), ", end="")
    print(f"one button {theirs:.1f} s: {ours / theirs:.1f}x. Target: 2x.")


def play_steps(page, site, inboxes):
    service, times = EpisodeService(Store(site.db)), []
    for seed in range(inboxes):
        open_inbox(page, service, site.url, seed=seed)
        for step in range(1, 5):
            choose(page, ANSWER)
            times += [timed(page, "Enter", step)[0]] * (step > 1)
    return median(times)


def under_load(page, site):
    idle = play_steps(page, site, 5)
    agents = multiprocessing.get_context("spawn").Process(
        target=steps_a_second, args=(site.url, ANSWER, 8, 300)
    )
    agents.start()
    try:
        time.sleep(3)
        busy = play_steps(page, site, 5)
    finally:
        agents.kill()
    times = f"{idle:.0f} ms, beside 8 agents {busy:.0f} ms"
    print(f"a step in Play: {times}: {busy / idle:.1f}x. Target: 3x.")


def soak(page, site, interactions):
    """Shifts in which the player only waits: each key is a stored step and a rerun."""
    service, sizes, done = EpisodeService(Store(site.db)), [], 0
    while done < interactions:
        open_inbox(page, service, site.url, task_id=4, seed=done)
        for step in range(1, 101):
            page.keyboard.press("t")
            page.wait_for_function(
                "t => document.body.textContent.includes(t)", arg=f"Step {step}, by"
            )
        done += 100
        sizes.append(f"{megabytes(site.process.pid):.0f} MB at {done:,}")
    print("dashboard memory:", ", ".join(sizes[:: max(len(sizes) // 5, 1)] + sizes[-1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--interactions", type=int, default=5000)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        api_memory(Path(first), asked.episodes)
        with sync_playwright() as playwright:
            site, page = dashboard(Path(second)), launch(playwright).new_page(viewport=LAPTOP)
            page.add_init_script(LISTEN)
            cold_start(page, site, floor_page(Path(second)))
            with site:
                soak(page, site, asked.interactions)
                under_load(page, site)


if __name__ == "__main__":
    main()
