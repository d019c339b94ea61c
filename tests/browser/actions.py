"""What a person does on the pages."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from envcore.inbox.models import LABELS
from envcore.ui.views.email.decision_bar import KEYS


def button(page, name):
    return page.get_by_role("button", name=name)


def in_url(page, name):
    return parse_qs(urlsplit(page.url).query)[name][0]


def expect_step(page, number):
    expect(page.get_by_text(f"Step {number}, by")).to_be_visible()


def open_inbox(page, desk, url="", **options):
    episode = desk.start("email", {"seed": 7, **options}, "dashboard")
    page.goto(f"{url}/play?episode={episode.id}")
    expect(button(page, "Decide")).to_be_visible()
    return episode.id


def choose(page, labels):
    for field, label in labels.items():
        page.keyboard.press(KEYS[field][LABELS[field].index(label)].lower())


def decide(page, labels):
    choose(page, labels)
    page.keyboard.press("Enter")
