"""Stepping through Present, and noting whatever a room could not read."""

from playwright.sync_api import expect

from tests.browser.actions import button
from tests.browser.seeing import cut_off, page_scrolls, smallest_type

SCREENS = [{"width": 1366, "height": 768}, {"width": 1920, "height": 1080}]
TEXT = (
    ".pt-body, .pt-subject, .pt-office-text:visible, .pt-reasons, .pt-details .pt-table, .pt-blame"
)
WHAT_MATTERS = (
    f"{TEXT}, .pt-message, .pt-office > :visible, .pt-details > *:not(:empty), .pt-result-slide, "
    ".pt-event.pt-marked, .pt-short-week > .pt-notice, .pt-transport"
)


def faults_on_stage(page, episode):
    """By position. Type is too small below a sixtieth of the screen's height."""
    page.goto(f"/replay?episode={episode.id}&present=1")
    button(page, "Pause").click()
    page.locator(".pt-transport input").fill("1")
    faults, counter = {}, page.locator(".pt-transport output")
    for position in range(1, len(episode.steps) + 2):
        expect(counter).to_contain_text(
            f"step {position} of" if position <= len(episode.steps) else "result"
        )
        expect(page.locator(".pt-stage")).to_have_css("opacity", "1")
        is_small = smallest_type(page, TEXT) < page.viewport_size["height"] / 60
        if (
            found := cut_off(page, WHAT_MATTERS)
            + ["scrolls"] * page_scrolls(page)
            + ["small"] * is_small
        ):
            faults[position] = found
        page.keyboard.press("ArrowRight")
    expect(page.locator(".pt-result-slide .pt-scores")).to_be_visible()
    return faults
