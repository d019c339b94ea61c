"""A step from a form is posted directly. It is the one on screen, and is taken once."""

from collections import Counter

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
    return reply.value.request.post_data_json["action"]


def window_listeners(page):
    """Ours, by event."""
    tools = page.context.new_cdp_session(page)
    window = tools.send("Runtime.evaluate", {"expression": "window"})["result"]["objectId"]
    found = tools.send("DOMDebugger.getEventListeners", {"objectId": window})["listeners"]
    tools.detach()
    return Counter(one["type"] for one in found if one["type"].startswith("playthrough-"))


def test_a_form_sends_what_was_just_typed_once_and_keeps_it_after_a_conflict(page, site_service):
    with page.expect_websocket() as socket:
        episode = open_calendar(page, site_service, task_id="sandbox")
    panel = open_tool(page, "create_event")
    title, send = panel.get_by_label("Title"), button(panel, "Create event")
    with socket.value.expect_event("framesent", lambda frame: b"Retro" in frame):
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
    panel.get_by_role("spinbutton", name="day, Date").press("Backspace")
    send.click()
    expect(panel.get_by_role("alert")).to_have_text("Fill in the rest of “Date”.")
    page.keyboard.type("12")
    site_service.step(episode.id, call("list_events", calendarId="primary"))
    send.click()
    expect(panel.get_by_role("alert")).to_contain_text("Step 2 had just been taken")
    settle(page)
    page.route(MOVES, lambda route: (route.fetch(), route.abort()), times=1)
    send.click()
    arguments = sent(page, site_service, episode, 3)
    assert (arguments["summary"], arguments["start"]["dateTime"][:10]) == ("Lunch", "2027-03-12")
    expect(panel).to_be_hidden()


def test_a_press_has_a_new_stamp_only_after_a_change_and_nothing_later_alters_it(
    page, site_service
):
    episode = open_calendar(page, site_service, task_id="sandbox")
    panel = open_tool(page, "create_event")
    send, listeners = button(panel, "Create event"), window_listeners(page)
    assert post(page, send.click)["stamp"] == 0
    expect(panel).to_be_hidden()
    settle(page)

    # Only the count of Streamlit's messages can tell of a choice that is made with the keys.
    open_tool(page, "create_event")
    assert window_listeners(page) == listeners != {}
    zone = panel.get_by_role("combobox", name="Time zone")
    zone.click()
    zone.fill("Asia/Tokyo")
    expect(page.get_by_role("option").first).to_have_text("Asia/Tokyo")
    page.locator(".st-key-send button").click()
    expect(page.get_by_text("Choose from the list in “Time zone”.")).to_be_visible()
    page.keyboard.press("Enter")
    settle(page)
    place, held = panel.get_by_label("Title").bounding_box(), []
    page.route(MOVES, lambda route: held.append(route), times=1)
    with page.expect_request(MOVES) as request:
        send.click()
    assert request.value.post_data_json["action"]["stamp"] > 0
    page.mouse.click(place["x"] + 9, place["y"] + 9)
    page.keyboard.type("x")
    page.keyboard.press("Escape")
    held[0].fulfill(json={})
    arguments = sent(page, site_service, episode, 2)
    assert (arguments["start"]["timeZone"], arguments.get("summary")) == ("Asia/Tokyo", None)


def test_more_archive_and_the_chat_are_posted_and_a_refused_question_stays(page, site_service):
    episode = site_service.start("office", {"seed": 0, "mechanisms": 0}, "dashboard")
    hands, row = Hands(page, site_service, episode.id), page.locator("[data-open]").first
    hands.search("Mail", "after:2000-01-01")
    more_button = page.get_by_role("button", name="More", exact=True)
    more_button.focus()
    post(page, lambda: page.keyboard.down("Enter"))
    settle(page)
    expect(more_button).to_be_focused()
    page.keyboard.down("Enter")  # A repeat of the held key.
    page.keyboard.up("Enter")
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


def test_an_office_form_is_posted_and_a_question_waits_for_the_one_before(page, site_service):
    episode = site_service.start("office", {"seed": 0, "mechanisms": 0}, "dashboard")
    hands = Hands(page, site_service, episode.id)
    button(page, "Tools").click()
    panel = hands.panel(page.get_by_role("menuitem", name="Ask", exact=True))
    panel.get_by_label("Question").fill("Why?")
    post(page, button(panel, "Ask").click)
    expect(panel).to_be_hidden()
    settle(page)

    hands.show("Chat")
    box, held = page.get_by_placeholder("Ask the requester"), []
    page.route(MOVES, lambda route: held.append(route), times=1)
    with page.expect_request(MOVES):
        box.press_sequentially("When?\n")
    box.press_sequentially("Where?\n")
    held[0].continue_()
    expect(box).to_have_value("Where?")
    post(page, lambda: box.press("Enter"))
    asked = [
        step.action["arguments"]["question"] for step in site_service.episode(episode.id).steps
    ]
    assert asked == ["Why?", "When?", "Where?"]
