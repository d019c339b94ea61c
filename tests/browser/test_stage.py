"""Present shows all that matters in a step, large and with nothing to scroll."""

import pytest
from playwright.sync_api import expect

from envcore.envs.email.builtin import built_in_mail
from tests.browser.actions import button
from tests.browser.seeing import cut_off, page_scrolls, smallest_type
from tests.chromium import LAPTOP
from tests.slips import in_the_wrong_zone
from tests.support import take_steps

SCREENS = [(1366, 768), (1920, 1080)]
TEXT = (
    ".pt-body, .pt-subject, .pt-office-text:visible, .pt-reasons, .pt-details .pt-table, .pt-blame"
)
WHAT_MATTERS = (
    f"{TEXT}, .pt-message, .pt-office > :visible, .pt-details > *:not(:empty), .pt-result-slide, "
    ".pt-event.pt-marked, .pt-short-week > .pt-notice, .pt-transport"
)


@pytest.fixture(params=SCREENS, ids=lambda size: f"{size[0]}x{size[1]}")
def present(request, page):
    """Steps through an episode, and gives what is wrong at each position."""
    width, height = request.param
    page.set_viewport_size({"width": width, "height": height})

    def look_at(episode):
        page.goto(f"/replay?episode={episode.id}&present=1")
        button(page, "Pause").click()
        page.locator(".pt-transport input").fill("1")
        faults, counter = {}, page.locator(".pt-transport output")
        for position in range(1, len(episode.steps) + 2):
            expect(counter).to_contain_text(
                f"step {position} of" if position <= len(episode.steps) else "result"
            )
            expect(page.locator(".pt-stage")).to_have_css("opacity", "1")
            small = smallest_type(page, TEXT) < height / 60
            if (
                found := cut_off(page, WHAT_MATTERS)
                + ["scrolls"] * page_scrolls(page)
                + ["small"] * small
            ):
                faults[position] = found
            page.keyboard.press("ArrowRight")
        expect(page.locator(".pt-result-slide .pt-scores")).to_be_visible()
        return faults

    yield look_at
    page.set_viewport_size(LAPTOP)


def played(service, env, agent, limit=None, **options):
    episode = service.start(env, {"seed": 1, "player": agent, **options}, "agent")
    return service.stop(take_steps(service, episode.id, agent, 0, limit=limit).id)


def test_an_inbox_with_the_longest_email_and_a_shift(present, site_service):
    longest = max(built_in_mail(), key=lambda email: len(email["email_text"]))
    assert present(played(site_service, "email", "random", email_id=longest["email_id"])) == {}
    assert present(played(site_service, "email", "heuristic", 24, task_id=4)) == {}


def test_calendar_moves_show_both_ends(present, page, site_service):
    assert present(played(site_service, "calendar", "oracle", task_id="cascade")) == {}
    episode, index, _ = in_the_wrong_zone(site_service, "one_instance")
    assert present(episode) == {}
    page.locator(".pt-transport input").fill(str(index + 1))
    expect(page.locator(".pt-mark")).to_have_count(3)


def test_the_office(present, site_service):
    assert present(in_the_wrong_zone(site_service, "outside_call", env="office")[0]) == {}
