"""The server under load: steps a second, a page beside busy agents, cold start, and memory."""

import argparse
import asyncio
import json
import multiprocessing
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from websockets.asyncio.client import connect

from benchmarks.pages import LISTEN, floor_page, timed
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import new_engine
from envcore.store.store import Store
from tests.browser.actions import choose, open_inbox
from tests.chromium import LAPTOP, launch
from tests.servers import Server, dashboard
from tests.support import ANSWER

SECONDS = 4


def steps_a_second(url, action, clients, seconds=SECONDS):
    """Resets take their share of the time, and are not counted."""
    reset, step = json.dumps({"type": "reset"}), json.dumps({"type": "step", "data": action})

    async def play(until):
        count, is_over = 0, True
        async with connect(url.replace("http", "ws") + "/ws", compression=None) as socket:
            while time.monotonic() < until:
                await socket.send(reset if is_over else step)
                count += not is_over
                is_over = json.loads(await socket.recv())["data"]["done"]
        return count

    async def together():
        began = time.monotonic()
        counts = await asyncio.gather(*(play(began + seconds) for _ in range(clients)))
        return sum(counts) / (time.monotonic() - began)

    return asyncio.run(together())


def scored_a_second(service):
    """The ceiling: generating and scoring the same episodes, with no store and no socket."""
    count, began = 0, time.monotonic()
    while time.monotonic() < began + SECONDS:
        engine = new_engine("email", {}, service, "benchmark")
        while engine.episode.is_open:
            engine.step(ANSWER)
            count += 1
    return count / (time.monotonic() - began)


def megabytes(server, field="VmRSS"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


def throughput(folder, episodes):
    stock = Server(folder, (sys.executable, "-P", Path(__file__).with_name("idle_server.py")))
    with Server(folder) as ours, stock:
        print(f"api memory, idle: {megabytes(ours):.0f} MB. Target: 150.")
        for clients in (1, 64):
            rounds = [
                (steps_a_second(ours.url, ANSWER, clients), steps_a_second(stock.url, {}, clients))
                for _ in range(3)
            ]
            our, their = map(median, zip(*rounds, strict=True))
            rates = f"{our:.0f} steps/s, stock {their:.0f}"
            print(f"{clients} clients: {rates}: {our / their:.2f}x. Target: 0.8x.")
        ceiling = median(scored_a_second(EpisodeService(Store(ours.db))) for _ in range(3))
        print(f"with no store and no socket: {ceiling:.0f} steps/s: {ceiling / their:.2f}x.")
        listings, sizes = Store(ours.db).listings, {}
        for share in (0.25, 0.5, 1):
            while (stored := listings.count()) < episodes * share:
                steps_a_second(ours.url, ANSWER, 4)
            sizes[stored] = megabytes(ours)
        print("api memory:", ", ".join(f"{mb:.0f} MB at {n:,} episodes" for n, mb in sizes.items()))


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
        sizes.append(f"{megabytes(site):.0f} MB at {done:,}")
    print("dashboard memory:", ", ".join(sizes[:: max(len(sizes) // 5, 1)] + sizes[-1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--interactions", type=int, default=5000)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        throughput(Path(first), asked.episodes)
        with sync_playwright() as playwright:
            site, page = dashboard(Path(second)), launch(playwright).new_page(viewport=LAPTOP)
            page.add_init_script(LISTEN)
            cold_start(page, site, floor_page(Path(second)))
            with site:
                soak(page, site, asked.interactions)
                under_load(page, site)


if __name__ == "__main__":
    main()
