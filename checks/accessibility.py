"""axe-core on every page: what we draw ourselves may have no serious violation."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.annotation.mail import mail_project
from tests.browser.actions import settle
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.support import take_steps

# Our markup has `pt-` classes. The rest is Streamlit's, and is only counted.
SERIOUS = """async () => {
  const { violations } = await axe.run(document, { elementRef: true });
  return violations.filter((v) => ["serious", "critical"].includes(v.impact)).flatMap((v) =>
    v.nodes.map((node) => ({
      rule: v.id,
      ours: Boolean(node.element.closest('[class^="pt-"], [class*=" pt-"]')),
      html: node.html.slice(0, 120),
      why: node.any[0]?.message ?? v.help,
    })));
}"""
TASKS = {
    "inbox": ("email", {"task_id": 3}),
    "shift": ("email", {"task_id": 4}),
    "calendar": ("calendar", {}),
    "office": ("office", {}),
}


def addresses(service):
    project = mail_project(service.store, 5).id
    found = {name: f"/{name}" for name in ("", "play", "runs", "library", "label")}
    found["deck"] = f"/label?project={project}&annotator=Ana"
    found["review"] = f"/review?project={project}"
    for name, (env, options) in TASKS.items():
        begun, good, bad = (
            service.start(env, {"seed": 7, **options}, "agent").id for _ in range(3)
        )
        take_steps(service, begun, "oracle", 0, limit=1)
        take_steps(service, good, "oracle", 0)
        take_steps(service, bad, "heuristic", 0)
        found[f"play {name}"] = f"/play?episode={begun}"
        found[f"replay {name}"] = f"/replay?episode={bad}&step=2"
        found[f"compare {name}"] = f"/compare?a={good}&b={bad}"
    return found


def violations(page, address, axe):
    page.goto(address)
    page.get_by_test_id("stElementContainer").first.wait_for(state="attached")
    settle(page)
    # Colours are wrong while they fade in.
    page.wait_for_timeout(1000)
    page.evaluate(axe)
    return page.evaluate(SERIOUS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("axe", type=Path, help="axe.min.js, from `npm install axe-core`.")
    axe, ours, theirs = parser.parse_args().axe.read_text(), 0, Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        browser, pages = launch(playwright), addresses(EpisodeService(Store(site.db)))
        for scheme in ("light", "dark"):
            page = browser.new_page(viewport=LAPTOP, base_url=site.url, color_scheme=scheme)
            for name, address in pages.items():
                for found in violations(page, address, axe):
                    if found["ours"]:
                        ours += 1
                        print(scheme, name or "home", found["rule"], found["html"], found["why"])
                    else:
                        theirs[found["rule"]] += 1
    print(f"{len(pages)} pages, light and dark. Ours: {ours}. Streamlit's: {dict(theirs)}.")
    sys.exit(ours > 0)


if __name__ == "__main__":
    main()
