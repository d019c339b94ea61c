"""From a key press or a click to the painted step, against a one-button page."""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import button, choose, open_inbox, settle
from tests.chromium import LAPTOP, launch
from tests.servers import Server, dashboard
from tests.support import ANSWER, take_steps

ROUNDS = 5
FLOOR = "one button"
TARGETS = {
    "Play": 2.5,
    "Replay": 2.5,
    "calendar, a drag": 3,
    "calendar, a form": 3,
    "calendar, typed": 3,
    "office, opening": 3,
    "office, waiting": 3,
    "office, a search": 3,
    "office, a form": 3,
    "office, the chat": 3,
    "office, More": 3,
    "office, Archive": 3,
}
CHART = ".pt-timeline-mark, .pt-waterfall"
GRID, PANES, CLOCK = ".pt-week", ".pt-office", ".pt-request"

# Times the next key press or release of the mouse: until `text` is painted, and until every one of
# `parts` has been redrawn too, with no panel left over them.
WATCH = """([text, parts]) => {
  const drawn = (part) => document.querySelector(part)?.outerHTML;
  const before = parts.map(drawn);
  const painted = (ready) => new Promise((resolve) => {
    const frame = () => ready() ? setTimeout(() => resolve(performance.now()))
                                : requestAnimationFrame(frame);
    requestAnimationFrame(frame);
  });
  const shown = () => document.querySelector(".stMain").textContent.includes(text);
  const redrawn = () => !document.querySelector(".stDialog")
    && parts.every((part, n) => ![undefined, before[n]].includes(drawn(part)));
  window.timing = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Never painted: ${text}, ${parts}`)), 30000);
    window.onPress = async (event) => {
      const times = await Promise.all([painted(shown), painted(() => shown() && redrawn())]);
      resolve(times.map((time) => time - event.timeStamp));
    };
  });
}"""
# Added before the page's own listeners, which stop the keys that they handle.
LISTEN = """for (const type of ["keydown", "pointerup"]) addEventListener(type, (event) => {
  window.onPress?.(event);
  window.onPress = null;
}, true)"""


class Timing(NamedTuple):
    """Median milliseconds, until the step's words are painted and until all of it is."""

    words: float
    whole: float
    count: int


def timed(page, key, step, has_chart=True):
    return time_key(page, key, f"Step {step}, by", has_chart)


def time_key(page, key, text, has_chart):
    return time_input(page, lambda: page.keyboard.press(key), text, [CHART] * has_chart)


def time_input(page, give, text, parts):
    page.wait_for_timeout(400)
    page.evaluate(WATCH, [text, parts])
    give()
    return page.evaluate("window.timing")


def floor_page(folder):
    script = Path(__file__).with_name("one_button.py")
    # The floor gets the settings that make our pages quick, so that the ratio is fair.
    settings = ("--runner.postScriptGC=false", "--browser.gatherUsageStats=false")
    command = (sys.executable, "-m", "streamlit", "run", script, *settings)
    address = ("--server.address=127.0.0.1", "--server.port")
    return Server(folder, (*command, *address), ready="/_stcore/health")


class Hands:
    """Takes the steps of one episode in Play, and times each."""

    def __init__(self, page, service, url, env, **options):
        self.page, self.service, self.count = page, service, 0
        self.episode_id = service.start(env, options, "dashboard").id
        page.goto(f"{url}/play?episode={self.episode_id}")
        page.get_by_text("How to play").wait_for()
        settle(page)

    def step(self, give, *parts):
        self.count += 1
        timing = time_input(self.page, give, f"Step {self.count}, by", [CHART, *parts])
        if failure := self.service.episode(self.episode_id).steps[-1].observation["failure"]:
            raise RuntimeError(failure)
        settle(self.page)
        return timing

    def click(self, target, *parts):
        """The button is held for as long as a finger would hold it."""
        return self.step(lambda: target.click(delay=80), *parts)

    def hold(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)


def floor_steps(page, url):
    page.goto(url)
    page.get_by_text("Step 0").wait_for()
    return {FLOOR: [timed(page, "ArrowRight", n, False) for n in range(1, 5)]}


def inbox_steps(page, service, url, seed):
    episode_id, played = open_inbox(page, service, url, seed=seed), []
    for step in range(1, 5):
        choose(page, ANSWER)
        played.append(timed(page, "Enter", step))
    take_steps(service, episode_id, "heuristic", expected=4)
    page.goto(f"{url}/replay?episode={episode_id}")
    page.get_by_text("total so far").wait_for()
    return {"Play": played, "Replay": [timed(page, "ArrowRight", step) for step in range(2, 6)]}


def calendar_steps(page, service, url, seed):
    """Four events are made in the panel on a Saturday, and each is then dragged to the Sunday.
    Four more are given a title, whose box still has the focus at the click."""
    hands = Hands(page, service, url, "calendar", task_id="sandbox", seed=seed)
    pane = page.locator(".pt-week-body").bounding_box()
    saturday, sunday = (page.locator(".pt-day").nth(n).bounding_box()["x"] + 15 for n in (5, 6))
    heights = [pane["y"] + pane["height"] * share for share in (0.3, 0.45, 0.6, 0.75)]
    panel = page.get_by_role("dialog")

    def create(y, title=""):
        hands.hold((saturday, y), (saturday, y + 30))
        page.mouse.up()
        (send := button(panel, "Create event")).wait_for()
        settle(page)
        if title:
            panel.get_by_label("Title").fill(title)
        return hands.click(send, GRID)

    forms, drags = [create(y) for y in heights], []
    for y in heights:
        hands.hold((saturday, y + 10), (sunday, y + 10))
        drags.append(hands.step(page.mouse.up, GRID))
    typed = [create(y, "Retro") for y in heights]
    return {"calendar, a drag": drags, "calendar, a form": forms, "calendar, typed": typed}


def office_steps(page, service, url, seed):
    # Some mechanisms make a call fail, and there is then no list to paint.
    hands = Hands(page, service, url, "office", seed=seed, mechanisms=0)
    rows, box = page.locator("[data-open]"), page.get_by_role("textbox", name="Search mail")
    opened = [hands.click(rows.nth(n), PANES, CLOCK) for n in range(4)]
    waits = [hands.click(page.locator(".pt-office-wait"), CLOCK) for _ in range(4)]
    searches = []
    for query in ("meeting", "order", "week", "thanks"):
        box.fill(query)
        searches.append(hands.step(lambda: page.keyboard.press("Enter"), PANES, CLOCK))
    forms, panel = [], page.get_by_role("dialog")
    for _ in range(4):
        button(page.locator(".stButton"), "Reply").click()
        panel.get_by_label("Message", exact=True).fill("Thank you.")
        forms.append(hands.click(button(panel, "Send"), CLOCK))
    return {
        "office, opening": opened,
        "office, waiting": waits,
        "office, a search": searches,
        "office, a form": forms,
    }


def more_office_steps(page, service, url, seed):
    """In an episode of their own, to stay within its limit of steps."""
    hands = Hands(page, service, url, "office", seed=seed, mechanisms=0)
    rows, box = page.locator("[data-open]"), page.get_by_role("textbox", name="Search mail")
    archived, pages, questions = [], [], []
    for _ in range(4):
        hands.click(rows.first, PANES)
        archived.append(hands.click(page.get_by_role("button", name="Archive", exact=True), PANES))
    for year in range(2000, 2004):
        box.fill(f"after:{year}-01-01")
        hands.step(lambda: page.keyboard.press("Enter"))
        pages.append(hands.click(page.get_by_role("button", name="More", exact=True), PANES))
    page.get_by_role("radio", name="Chat").click()
    for _ in range(4):
        page.get_by_placeholder("Ask the requester").fill("By when?")
        questions.append(hands.step(lambda: page.keyboard.press("Enter"), PANES, CLOCK))
    return {"office, Archive": archived, "office, More": pages, "office, the chat": questions}


def measure(browser, site, floor, rounds):
    service = EpisodeService(Store(site.db))
    context = browser.new_context(viewport=LAPTOP)
    context.add_init_script(LISTEN)
    page, times = context.new_page(), defaultdict(list)
    for seed in range(rounds):
        for steps in (inbox_steps, calendar_steps, office_steps, more_office_steps):
            taken = floor_steps(page, floor.url) | steps(page, service, site.url, seed)
            for name, timings in taken.items():
                # The first step of each kind loads code, and is not counted.
                times[name] += timings[1:]
    return times


def figures(rounds=ROUNDS):
    """The `Timing` of `FLOOR`, and of each of `TARGETS`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder)) as site,
        floor_page(Path(folder)) as floor,
        sync_playwright() as playwright,
    ):
        times = measure(launch(playwright), site, floor, rounds)
    return {
        name: Timing(*map(median, zip(*pairs, strict=True)), len(pairs))
        for name, pairs in times.items()
    }


def main():
    timings = figures()
    floor = timings.pop(FLOOR).whole
    print(f"{FLOOR:16}  {floor:4.0f} ms")
    for name, (words, whole, count) in timings.items():
        print(
            f"{name:16}  its words {words:4.0f} ms ({words / floor:.2f}x)"
            f"  with its chart {whole:4.0f} ms ({whole / floor:.2f}x)"
            f"  n={count}  target {TARGETS[name]}x"
        )


if __name__ == "__main__":
    main()
