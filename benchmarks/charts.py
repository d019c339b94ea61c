"""The Charts tab of Runs at a million steps, against 10,000. It needs 1 GB of disk."""

import shutil
import tempfile
from collections import defaultdict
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

STARTS, ROUNDS = 3, 3
TARGET = 3
FIRST, AGAIN, DATED = "the first time", "again", "with a range of dates"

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
    """An episode ends first, so the figures that were last shown are of no use."""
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


def after_a_start(browser, folders):
    """Each case with the milliseconds that it took in the two stores, which take turns."""
    with dashboard(folders[0]) as few, dashboard(folders[1]) as many:
        sites = few, many
        visits = [(browser.new_page(viewport=LAPTOP), EpisodeService(Store(s.db))) for s in sites]
        for page, _ in visits:
            page.add_init_script(LISTEN)
        for case, query in ((AGAIN, ""), (DATED, "?from=2000-01-01&to=2999-01-01")):
            for site, (page, _) in zip(sites, visits, strict=True):
                page.goto(f"{site.url}/runs{query}")
            # This one loads Plotly, which makes the two stores look more alike.
            loading = [opening(*visit, ROUNDS) for visit in visits]
            if case == AGAIN:
                yield FIRST, loading
            for seed in range(ROUNDS):
                yield case, [opening(*visit, seed) for visit in visits]
        for page, _ in visits:
            page.close()


def measure(*folders):
    steps, times = [steps_in(Store(dashboard(one).db)) for one in folders], defaultdict(list)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for _ in range(STARTS):
            for case, pair in after_a_start(browser, folders):
                times[case].append(pair)
    return {
        case: dict(zip(steps, map(median, zip(*pairs, strict=True)), strict=True))
        for case, pairs in times.items()
    }


def figures():
    """By case, and then by the number of stored steps: the median milliseconds to open the tab."""
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        fill(Path(small), Path(large))
        return measure(Path(small), Path(large))


def main():
    for case, times in figures().items():
        both = "  ".join(f"{steps:,} steps {ms:5.0f} ms" for steps, ms in times.items())
        print(f"{case:21}  {both}  ({times[max(times)] / times[min(times)]:.2f}x)")
    print(f"Target: at most {TARGET}x.")


if __name__ == "__main__":
    main()
