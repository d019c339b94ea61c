"""A step from a form is posted directly. It is the one on screen, and is taken once."""

from playwright.sync_api import expect

from envcore.envs.calendar.actions import call
from tests.browser.actions import button, expect_step, settle
from tests.browser.office_hands import Hands
from tests.browser.test_calendar import open_calendar, open_tool
from tests.browser.test_calendar_forms import sent

MOVES = "**/playing/move/*"


def post(page, control):
    """Calls it, and sees that the step is painted from the reply and not by a rerun."""
    with page.expect_response(MOVES) as reply:
        control()
    assert "board" in reply.value.json()


def test_a_form_sends_what_was_just_typed_once_and_keeps_it_after_a_conflict(page, site_service):
    episode = open_calendar(page, site_service, task_id="sandbox")
    panel = open_tool(page, "create_event")
    title, send = panel.get_by_label("Title"), button(panel, "Create event")
    title.fill("Retro")
    settle(page)
    title.press_sequentially("spective")
    post(page, send.click)
    # The second click of a double click can find the grid where the button was.
    expect(panel).to_be_hidden()
    page.locator(".pt-week-body").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert sent(page, site_service, episode)["summary"] == "Retrospective"
    settle(page)
    assert not panel.count()

    open_tool(page, "create_event")
    expect(title).to_be_empty()
    title.fill("Lunch")
    site_service.step(episode.id, call("list_events", calendarId="primary"))
    send.click()
    expect(panel.get_by_role("alert")).to_contain_text("Step 2 had just been taken")
    settle(page)
    page.route(MOVES, lambda route: (route.fetch(), route.abort()), times=1)
    send.click()
    assert sent(page, site_service, episode, 3)["summary"] == "Lunch"
    expect(panel).to_be_hidden()


def test_more_archive_and_the_chat_are_posted_and_a_refused_question_stays(page, site_service):
    episode = site_service.start("office", {"seed": 0, "mechanisms": 0}, "dashboard")
    hands, row = Hands(page, site_service, episode.id), page.locator("[data-open]").first
    hands.search("Mail", "after:2000-01-01")
    post(page, page.get_by_role("button", name="More", exact=True).click)
    opened = row.get_attribute("data-open")
    hands.step(row)
    post(page, page.get_by_role("button", name="Archive", exact=True).dblclick)
    expect_step(page, 4)
    _, more, _, archive = (step.action for step in site_service.episode(episode.id).steps)
    assert more["arguments"] == {"query": "after:2000-01-01", "page": 2}
    assert archive["arguments"] == {"ids": [hands.world["mail"][opened]["thread"]]}

    hands.show("Chat")
    box = page.get_by_placeholder("Ask the requester")
    box.fill("By when?")
    post(page, lambda: box.press("Enter"))
    expect(box).to_be_empty()
    settle(page)
    site_service.step(episode.id, call("ask", question="Who else?"))
    box.fill("Where?")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Step 6 had just been taken")
    expect(box).to_have_value("Where?")
