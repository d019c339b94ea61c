"""How soon the next item is painted, and whether claiming one slows in a large project."""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.pages import LISTEN, floor_page, time_key, timed
from envcore.annotation import projects
from envcore.annotation.queue import Queue, record_in
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from envcore.store.store import Store
from tests.annotation.mail import label, mail_project
from tests.browser.actions import keys_for
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.support import ANSWER
from tests.tickets import as_csv, import_csv

ITEMS = 30
CLAIMS = 200
VALUE_COUNTS = (77, 1000)


def own_project(store, values):
    """Every value has a description, and tickets to show as its examples."""
    names = [f"topic {n:04}" for n in range(values)]
    label_file = "fields:\n  intent:\n    values:\n" + "".join(
        f"      {name}: The customer asks about {name}, and nothing else.\n" for name in names
    )
    waiting = ((f"Text {n}", "") for n in range(200))
    labelled = ((f"Earlier ticket {n}", names[n % values]) for n in range(3 * values))
    table = [("text", "intent"), *waiting, *labelled]
    name = f"{values} values"
    import_csv(store, as_csv(table), label_file=label_file, name=name)
    return projects.of_mail(store, name, Settings(fields=("intent",)))


def next_item(page, site, project, keys):
    page.goto(f"{site.url}/label?project={project.id}&annotator=Ana")
    page.locator(".pt-deck .pt-body").get_by_text("Text 0").wait_for()
    *first_keys, last_key = keys
    times = []
    for number in range(1, ITEMS + 1):
        page.keyboard.type("".join(first_keys), delay=40)
        times.append(time_key(page, last_key, f"Text {number}", has_chart=False)[0])
    return median(times)


def painting(folder):
    with dashboard(folder) as site, floor_page(folder) as floor, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport=LAPTOP)
        page.add_init_script(LISTEN)
        page.goto(floor.url)
        page.get_by_text("Step 0").wait_for()
        reruns = [timed(page, "ArrowRight", n + 1, has_chart=False)[0] for n in range(ITEMS)]

        store = Store(site.db)
        items = {"built-in": next_item(page, site, mail_project(store, 200), keys_for(ANSWER))}
        for values in VALUE_COUNTS:
            project = own_project(store, values)
            items[project.name] = next_item(page, site, project, ["0", "5", "Enter"])
    return median(reruns), items


def half_labelled(folder, size):
    """By the one who then claims, which leaves them the most to pass over."""
    store = Store(f"sqlite:///{folder}/{size}.db")
    queue = Queue(store, mail_project(store, size))
    with label_log.writing(store.database, queue.project) as writer:
        record_in(writer, [(f"m{n}", Entry("label", "Ana", ANSWER)) for n in range(size // 2)])
    return queue


def claim(queue):
    began = time.perf_counter()
    (key,) = queue.claim("Ana", 1)
    took = time.perf_counter() - began
    label(queue, "Ana", key)
    return took * 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        rerun, items = painting(Path(folder))
        queues = [half_labelled(folder, size) for size in (1000, 100_000)]
        rounds = [list(map(claim, queues)) for _ in range(CLAIMS)]
    small, large = map(median, zip(*rounds, strict=True))
    print(f"one button {rerun:.0f} ms")
    for labels, item in items.items():
        print(f"next item, {labels}: {item:.0f} ms, {item / rerun:.2f}x. Target: 0.5x.")
    print(f"claim from 1,000 {small:.2f} ms, from 100,000 {large:.2f} ms: ", end="")
    print(f"{large / small:.2f}x. Target: 2x.")


if __name__ == "__main__":
    main()
