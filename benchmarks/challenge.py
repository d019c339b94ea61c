"""A room of 100 plays a challenge, while a real browser shows the ranking.

Each guest does what a phone does: the entry form, a Streamlit session of Play, its moves over
HTTP, and a rerun for the last move's ending. The lag runs from the reply to a guest's last move to
the moment when the screen counts them as finished.
"""

import asyncio
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, urlsplit

import httpx
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from envcore.evaluation.runs.challenge import Challenge
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard

GUESTS, EMAILS = 100, 3
ARRIVING_SECONDS, READING_SECONDS = 20, (3, 8)
TARGET_SECONDS = 2
WATCH = """() => {
  window.counted = [];
  new MutationObserver(() => {
    const count = parseInt(document.querySelector(".pt-room-count")?.textContent) || 0;
    while (counted.length < count) counted.push(Date.now() / 1000);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


async def draw_play(socket, episode_id):
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = (
        "play",
        f"episode={episode_id}",
    )
    started, said = time.perf_counter(), b""
    await socket.send(request.SerializeToString())
    while (
        ForwardMsg.FromString(message := await socket.recv()).WhichOneof("type")
        != "script_finished"
    ):
        said += message
    return time.perf_counter() - started, said


async def guest(server, code, number, times):
    chance = random.Random(number)
    await asyncio.sleep(chance.uniform(0, ARRIVING_SECONDS))
    async with httpx.AsyncClient(base_url=server.url, timeout=120, verify=False) as http:
        await http.get(f"/c/{code}", headers={"Accept": "application/xhtml+xml"})
        entered = await http.post(f"/c/{code}", data={"name": f"Guest {number}"})
        episode_id = parse_qs(urlsplit(entered.headers["location"]).query)["episode"][0]
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items())}
        address = server.url.replace("http", "ws") + "/_stcore/stream"
        async with connect(
            address, additional_headers=cookie, subprotocols=["streamlit"], max_size=None
        ) as socket:
            times["Opening Play"].append((await draw_play(socket, episode_id))[0])
            for step in range(EMAILS):
                await asyncio.sleep(chance.uniform(*READING_SECONDS))
                action = {"category": chance.choice(("spam", "support", "billing", "sales"))}
                move, started = {"episode": episode_id, "step": step, "action": action}, time.time()
                (await http.post("/playing/move/none", json=move)).raise_for_status()
                times["A move"].append(time.time() - started)
            finished = time.time()
            seconds, said = await draw_play(socket, episode_id)
            assert b"so far." in said
            times["The ending"].append(seconds)
    return finished


async def room(server, code, times):
    return await asyncio.gather(*(guest(server, code, number, times) for number in range(GUESTS)))


def main():
    times = {"Opening Play": [], "A move": [], "The ending": []}
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder), PLAYTHROUGH_ACCESS="demo") as server,
        sync_playwright() as playwright,
        ThreadPoolExecutor(1) as beside_the_browser,
    ):
        service = EpisodeService(Store(server.db))
        code = Challenge.open(service, "email", 1, 1, "heuristic").code
        screen = launch(playwright).new_page(viewport=LAPTOP, base_url=server.url)
        screen.goto(f"/sign-in?token={service.store.users.add('host', 'admin')}")
        screen.goto(f"/challenge?code={code}")
        screen.wait_for_selector(".pt-room-count")
        screen.evaluate(WATCH)
        finished = sorted(
            beside_the_browser.submit(asyncio.run, room(server, code, times)).result()
        )
        screen.wait_for_function(f"counted.length === {GUESTS}")
        shown = screen.evaluate("counted")
    times["The ranking's lag"] = lags = [
        max(b - a, 0) for a, b in zip(finished, shown, strict=True)
    ]
    for name, seconds in times.items():
        print(f"{name}: median {median(seconds):.2f} s, longest {max(seconds):.2f} s")
    sys.exit(max(lags) > TARGET_SECONDS)


if __name__ == "__main__":
    main()
