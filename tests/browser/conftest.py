import os

import pytest
from playwright.sync_api import expect, sync_playwright

from envcore.play.desk import Desk
from envcore.store.store import Store
from tests.chromium import LAPTOP, chromium_path, launch
from tests.servers import dashboard

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium was found on PATH or in CHROMIUM.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("site")) as server:
        yield server


@pytest.fixture
def site_desk(site):
    """The dashboard's store, seen from outside."""
    return Desk(Store(site.db))


@pytest.fixture
def new_page(browser, site):
    """Each page is a browser of its own. None may throw, or ask anything of another host."""
    contexts, faults = [], []

    def guard(route):
        faults.append(f"requested {route.request.url}")
        route.abort()

    def make(**options):
        contexts.append(browser.new_context(viewport=LAPTOP, base_url=site.url, **options))
        contexts[-1].route(lambda url: not url.startswith("http://127.0.0.1:"), guard)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def page(new_page):
    return new_page()
