"""The Charts tab of Runs at a million steps, against 10,000. It needs 1 GB of disk."""

import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.pages import LISTEN
from benchmarks.scale import multiply, play
from envcore.runtime.service import EpisodeService
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from tests.browser.actions import settle
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.support import take_steps

ROUNDS = 9
TARGET = 3

# Times the next click, until the tab is painted down to its last table, with every chart's bars.
WATCH = """() => {
  const isDrawn = () => {
    const plots = [...document.querySelectorAll(".pt-plot")];
    return document.querySelector(".pt-matrix") && plots.length
      && plots.every((plot) => plot.querySelector(".bars .point"));
  };
  window.timing = new Promise((resolve) => {
    window.onPress = (event) => {
      const frame = () => isDrawn() ? setTimeout(() => resolve(performance.now() - event.timeStamp))
                                    : requestAnimationFrame(frame);
      requestAnimationFrame(frame);
    };
  });
}"""


def fill(small, large):
    """Each is the folder of a dashboard."""
    play(store := Store(dashboard(small).db))
    store.close()
    shutil.copytree(small, large, dirs_exist_ok=True)
    multiply(store := Store(dashboard(large).db), 100)
    store.close()


def opening(page, service, seed):
    """An episode ends first, so that nothing that the server has kept is of use."""
    take_steps(service, service.start("email", {"seed": seed}, "agent").id, "heuristic", 0)
    page.get_by_role("link", name="Overview", exact=True).click()
    page.get_by_text("Last played").wait_for()
    settle(page)
    page.evaluate(WATCH)
    page.get_by_role("link", name="Charts", exact=True).click()
    milliseconds = page.evaluate("window.timing")
    (stored,) = service.store.results.groups(Selection("email"))
    if f"{stored.episodes:,} episodes" not in page.locator(".pt-selected").inner_text():
        raise RuntimeError("The page has not counted the newest episode.")
    settle(page)
    return milliseconds


def steps_in(store):
    (stored,) = store.results.groups(Selection("email"))
    return round(stored.episodes * stored.mean_steps)


def measure(small, large):
    with dashboard(small) as few, dashboard(large) as many, sync_playwright() as playwright:
        browser, visits = launch(playwright), {}
        for site in (few, many):
            page, service = browser.new_page(viewport=LAPTOP), EpisodeService(Store(site.db))
            page.add_init_script(LISTEN)
            page.goto(f"{site.url}/runs")
            visits[steps_in(service.store)] = page, service
        rounds = [[opening(*one, seed) for one in visits.values()] for seed in range(ROUNDS + 1)]
    # The first opening loads Plotly, which would make the two look more alike.
    return dict(zip(visits, map(median, zip(*rounds[1:], strict=True)), strict=True))


def figures():
    """By the number of stored steps, the fewer first: the median milliseconds to open the tab."""
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        fill(Path(small), Path(large))
        return measure(Path(small), Path(large))


def main():
    times = figures()
    for steps, milliseconds in times.items():
        print(f"{steps:9,} steps  {milliseconds:5.0f} ms ({milliseconds / times[min(times)]:.2f}x)")
    print(f"Target: at most {TARGET}x.")


if __name__ == "__main__":
    main()
