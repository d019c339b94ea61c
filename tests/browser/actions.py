"""What a person does on the pages."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from envcore.envs.email.models import LABELS

KEYS = {"category": "12345", "priority": "QWE", "department": "ASDF", "action": "ZXCV"}


def button(page, name):
    return page.get_by_role("button", name=name)


def in_url(page, name):
    return parse_qs(urlsplit(page.url).query)[name][0]


def expect_step(page, number):
    expect(page.get_by_text(f"Step {number}, by")).to_be_visible()


def open_inbox(page, service, url="", **options):
    episode = service.start("email", {"seed": 7, **options}, "dashboard")
    page.goto(f"{url}/play?episode={episode.id}")
    expect(button(page, "Decide")).to_be_visible()
    return episode.id


def keys_for(labels):
    return [KEYS[field][LABELS[field].index(label)].lower() for field, label in labels.items()]


def choose(page, labels):
    for key in keys_for(labels):
        page.keyboard.press(key)


def decide(page, labels):
    choose(page, labels)
    page.keyboard.press("Enter")


def pick(within, label, option, exact=False):
    """Choose in a select box, and wait until the page has taken it in."""
    page = getattr(within, "page", within)
    box = within.get_by_role("combobox", name=re.compile(rf"(^|\. ){label}$") if exact else label)
    entry = page.get_by_role("option", name=re.compile("^" + re.escape(option).replace("/", r"\/")))
    box.click()
    box.fill(option)
    try:
        entry.first.click(timeout=10_000)
    except PlaywrightTimeoutError:
        # The list closes if its box moves, as in a section that is still unfolding.
        box.clear()
        box.click()
        box.fill(option)
        entry.first.click()
    if page.get_by_role("listbox").count():
        within.locator(".pt-notice").first.click()
    settle(page)


def settle(page):
    page.wait_for_timeout(300)
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")
