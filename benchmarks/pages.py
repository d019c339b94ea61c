"""From a key press to the painted step, in Play and Replay, against a one-button page."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import choose, open_inbox
from tests.chromium import LAPTOP, launch
from tests.servers import Server, dashboard
from tests.support import ANSWER, take_steps

ROUNDS = 10
TARGET = 2.5

# Times the next key press: until `text` is painted, and until the chart has been redrawn too.
WATCH = """([text, hasChart]) => {
  const chart = () => (
    document.querySelector(".pt-timeline-mark") ?? document.querySelector(".main-svg")
  )?.outerHTML;
  const chartBefore = chart();
  const painted = (ready) => new Promise((resolve) => {
    const frame = () => ready() ? setTimeout(() => resolve(performance.now()))
                                : requestAnimationFrame(frame);
    requestAnimationFrame(frame);
  });
  const shown = () => document.querySelector(".stMain").textContent.includes(text);
  window.timing = new Promise((resolve) => {
    window.onPress = async (event) => {
      const times = await Promise.all([
        painted(shown),
        painted(() => shown() && (!hasChart || chart() !== chartBefore)),
      ]);
      resolve(times.map((time) => time - event.timeStamp));
    };
  });
}"""
# Added before the page's own listeners, which stop the keys that they handle.
LISTEN = """addEventListener("keydown", (event) => {
  window.onPress?.(event);
  window.onPress = null;
}, true)"""


def timed(page, key, step, has_chart=True):
    return time_key(page, key, f"Step {step}, by", has_chart)


def time_key(page, key, text, has_chart):
    page.wait_for_timeout(400)
    page.evaluate(WATCH, [text, has_chart])
    page.keyboard.press(key)
    return page.evaluate("window.timing")


def floor_page(folder):
    script = Path(__file__).with_name("one_button.py")
    # The floor gets the settings that make our pages quick, so that the ratio is fair.
    settings = ("--runner.postScriptGC=false", "--browser.gatherUsageStats=false")
    command = (sys.executable, "-m", "streamlit", "run", script, *settings)
    address = ("--server.address=127.0.0.1", "--server.port")
    return Server(folder, (*command, *address), ready="/_stcore/health")


def measure(browser, site, floor):
    service = EpisodeService(Store(site.db))
    context = browser.new_context(viewport=LAPTOP)
    context.add_init_script(LISTEN)
    page = context.new_page()
    times = {"one button": [], "Play": [], "Replay": []}
    for seed in range(ROUNDS):
        page.goto(floor.url)
        page.get_by_text("Step 0").wait_for()
        # On every page, the first step loads code and is not counted.
        times["one button"] += [timed(page, "ArrowRight", n, False) for n in range(1, 5)][1:]

        episode_id = open_inbox(page, service, site.url, seed=seed)
        for step in range(1, 5):
            choose(page, ANSWER)
            timing = timed(page, "Enter", step)
            times["Play"] += [timing] * (step > 1)

        take_steps(service, episode_id, "heuristic", expected=4)
        page.goto(f"{site.url}/replay?episode={episode_id}")
        page.get_by_text("total so far").wait_for()
        times["Replay"] += [timed(page, "ArrowRight", step) for step in range(2, 6)][1:]
    return times


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder)) as site,
        floor_page(Path(folder)) as floor,
        sync_playwright() as playwright,
    ):
        times = measure(launch(playwright), site, floor)
    floor_ms = median(text for text, _ in times["one button"])
    for name, pairs in times.items():
        text, chart = (median(column) for column in zip(*pairs, strict=True))
        print(
            f"{name:10}  step {text:4.0f} ms ({text / floor_ms:.2f}x)"
            f"  with its chart {chart:4.0f} ms ({chart / floor_ms:.2f}x)  n={len(pairs)}"
        )
    print(f"Target: at most {TARGET}x.")


if __name__ == "__main__":
    main()
