"""A room of phones behind one address plays a challenge, and the presenter shows it."""

import pytest
from playwright.sync_api import expect

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import button, in_url, pick, settle
from tests.browser.seeing import cut_off, page_scrolls
from tests.chromium import LAPTOP, PHONE
from tests.servers import dashboard

HOSTILE = "<b>**Mal**</b> $x$"


@pytest.fixture
def new_browser(browser, tmp_path):
    pages = []
    with dashboard(tmp_path, PLAYTHROUGH_ACCESS="demo") as server:

        def make(**device):
            pages.append(browser.new_page(base_url=server.url, **device))
            return pages[-1]

        yield make, EpisodeService(Store(server.db))
        for page in pages:
            page.close()
        assert "Traceback" not in server.log.read_text()


def enter(phone, link, name):
    phone.goto(link)
    phone.get_by_label("Your name").fill(name)
    button(phone, "Play").tap()


def play(phone, categories):
    for number, category in enumerate(categories, start=1):
        expect(phone.locator(".pt-mail-item.pt-decided")).to_have_count(number - 1)
        phone.locator(f'[data-value="{category}"]').first.tap()
        assert cut_off(phone, ".pt-subject, .pt-bar button:visible") == []
        button(phone, "Decide").tap()


def test_a_room_plays_and_the_screen_ranks_it_and_shows_its_answers(new_browser):
    make, service = new_browser
    screen, phones = make(viewport=LAPTOP), [make(**PHONE) for _ in range(3)]
    screen.goto(f"/sign-in?token={service.store.users.add('host', 'admin')}")
    screen.goto("/challenge")
    button(screen, "Open the challenge").click()
    link = screen.locator(".pt-invitation a").get_attribute("href")
    rival = service.store.listings.of_run(f"challenge-{in_url(screen, 'code')}")[0]
    scenario = service.episode(rival.id).scenario
    gold = [
        scenario.hidden["gold"][email["email_id"]]["category"] for email in scenario.brief["emails"]
    ]
    wrong = ["spam" if category != "spam" else "internal" for category in gold]

    enter(phones[0], link, "Ana")
    expect(button(phones[0], "Decide")).to_be_visible()
    enter(phones[1], link.replace(link[-4:], link[-4:].upper()), " ana ")
    expect(phones[1].get_by_role("alert")).to_contain_text("That name is taken")
    enter(phones[1], link, "Bo")
    enter(phones[2], link, HOSTILE)
    expect(screen.locator(".pt-room-count")).to_have_text("0 finished, 3 playing.")
    for phone, answers in zip(phones, ([*gold[:2], wrong[2]], gold, wrong), strict=True):
        play(phone, answers)
        expect(phone.get_by_text("so far.")).to_be_visible()
    phones[0].goto(link)
    expect(phones[0].get_by_text("Place 2 of 3 so far.")).to_be_visible()
    phones[0].goto(f"/replay?episode={rival.id}")
    expect(phones[0].get_by_text("someone else's")).to_be_visible()

    people = screen.locator(".pt-place:not(.pt-agent) a")
    for _ in range(2):
        expect(people).to_have_text(["Bo", "Ana", HOSTILE])
        expect(screen.locator(".pt-place.pt-agent")).to_have_count(3)
        assert (
            cut_off(screen, ".pt-place, .pt-invitation img, .pt-invitation a"),
            page_scrolls(screen),
        ) == ([], False)
        screen.reload()
    screen.get_by_role("link", name="Entries").click()
    pick(screen, "Entry to remove", "<b>")
    button(screen, "Remove").click()
    expect(screen.locator(".pt-entries a")).to_have_text(["Bo", "Ana"])
    assert not any("Mal" in row.player for row in service.recent(50))
    phones[2].goto(link)
    expect(phones[2].get_by_role("alert")).to_contain_text("removed your entry")

    screen.get_by_role("link", name="Answers").click()
    for number, counts in enumerate((["2"], ["2"], ["1"])):
        expect(screen.locator(".pt-subject")).to_have_text(
            scenario.brief["emails"][number]["subject"]
        )
        expect(screen.locator(".pt-room-answer.pt-good b")).to_have_text(counts)
        expect(screen.locator(".pt-room-answer", has_text="heuristic")).to_have_count(1)
        assert (cut_off(screen, ".pt-body, .pt-room-answer, .pt-notice"), page_scrolls(screen)) == (
            [],
            False,
        )
        settle(screen)
        screen.keyboard.press("ArrowRight")
    screen.get_by_role("link", name="Ranking").click()
    people.first.click()
    expect(screen.get_by_text("Step 1, by Bo")).to_be_visible()


def test_a_shift_on_a_phone_has_its_queue_and_clock_and_needs_no_scrolling(
    browser, site, site_service
):
    episode = site_service.start("email", {"task_id": 4, "seed": 3}, "dashboard")
    with browser.new_context(base_url=site.url, **PHONE) as context:
        phone = context.new_page()
        phone.goto(f"/play?episode={episode.id}")
        phone.locator("[data-open]").first.tap()
        expect(phone.locator(".pt-body")).to_be_visible()
        for field in ("category", "priority", "department", "action"):
            phone.locator(f'[data-field="{field}"]').first.tap()
        assert (
            cut_off(phone, ".pt-shift-clock, .pt-mail, .pt-subject, .pt-bar button:visible") == []
        )
        assert phone.locator(".stMain").evaluate("main => main.scrollTop") == 0
        button(phone, "Decide").tap()
        expect(phone.locator(".pt-shift-clock")).to_contain_text("1 done")
