import os

import pytest
from playwright.sync_api import expect, sync_playwright

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.chromium import LAPTOP, chromium_path, launch
from tests.servers import dashboard

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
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
def site_service(site):
    """The dashboard's store, seen from outside."""
    return EpisodeService(Store(site.db))


@pytest.fixture(scope="package")
def warm_pages(browser):
    """A page that has compiled Streamlit's scripts once loads in a quarter of the time."""
    return []


@pytest.fixture
def new_page(browser, site, warm_pages):
    """Each page is a browser of its own. None may throw, or ask anything of another host."""
    in_use, faults = [], []

    def on_error(error):
        faults.append(str(error))

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:")):
            faults.append(f"requested {request.url}")

    def make():
        page = (
            warm_pages.pop() if warm_pages else browser.new_page(viewport=LAPTOP, base_url=site.url)
        )
        page.on("pageerror", on_error)
        page.on("request", on_request)
        in_use.append(page)
        return page

    yield make
    for page in reversed(in_use):
        page.remove_listener("pageerror", on_error)
        page.remove_listener("request", on_request)
        page.context.clear_cookies()
        page.goto("/health")
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        warm_pages.append(page)
    assert faults == []
    assert "Traceback" not in site.log.read_text()


@pytest.fixture
def page(new_page):
    return new_page()
