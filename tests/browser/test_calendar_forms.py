"""A form sends what is on screen, or says why it cannot and keeps what was typed."""

import pytest
from playwright.sync_api import expect

from envcore.envs.calendar.actions import call
from tests.browser.actions import button, expect_step, pick, settle
from tests.browser.test_calendar import fill, open_calendar, open_tool
from tests.envs.calendar.sandbox import BOB, new_york


def sent(page, service, episode, step=1):
    expect_step(page, step)
    (last,) = service.episode(episode.id).steps[step - 1 :]
    assert last.observation["error"] is None
    return last.action["arguments"]


def expect_refusal(panel, reason, send="Create event"):
    button(panel, send).click()
    settle(panel.page)
    expect(panel.locator(".pt-notice.pt-bad")).to_contain_text(reason)


def type_and_enter(panel, label, text):
    box = panel.get_by_role("combobox", name=label)
    box.click()
    box.press_sequentially(text)
    settle(panel.page)
    box.press("Enter")
    panel.locator(".pt-notice").first.click()
    settle(panel.page)


def type_date(panel, label, part, digits):
    panel.get_by_role("group", name=label).get_by_role("spinbutton", name=part).fill(digits)
    panel.locator(".pt-notice").first.click()
    settle(panel.page)


@pytest.fixture
def sandbox(page, site_service):
    return open_calendar(page, site_service, task_id="sandbox")


def test_a_length_past_the_last_year_is_refused(page, site_service, sandbox):
    panel = open_tool(page, "create_event")
    fill(panel, "Title", "Leave")
    fill(panel, "Minutes", "99999999999999999999")
    expect_refusal(panel, "Minutes must be a whole number from 1 to")
    panel.get_by_text("All day").click()
    fill(panel, "Days", "9999999")
    expect_refusal(panel, "Days must be a whole number from 1 to 26,968.")
    fill(panel, "Days", "3")
    type_date(panel, "Date", "year", "2500")
    expect_refusal(panel, "Date must be from 1600-01-01 to 2100-12-31.")
    type_date(panel, "Date", "year", "2028")
    button(panel, "Create event").click()
    arguments = sent(page, site_service, sandbox)
    assert (arguments["summary"], arguments["end"]) == ("Leave", {"date": "2028-03-04"})


def test_a_number_out_of_range_does_not_send_the_one_before(page, site_service, sandbox):
    panel = open_tool(page, "create_event")
    panel.get_by_text("Repeats and more").click()
    settle(page)
    pick(panel, "Repeats", "Daily")
    pick(panel, "Ends", "After")
    slips = [("Times", "9999999"), ("Every", "2.5"), ("Reminder, minutes before", "-1")]
    for label, slip in slips:
        fill(panel, label, slip)
        expect_refusal(panel, f"{label} must be a whole number from")
        fill(panel, label, "6")
    button(panel, "Create event").click()
    arguments = sent(page, site_service, sandbox)
    assert arguments["recurrence"] == ["RRULE:FREQ=DAILY;INTERVAL=6;COUNT=6"]
    assert arguments["reminders"] == {"overrides": [{"method": "popup", "minutes": 6}]}

    expect(panel).to_be_hidden()
    panel = open_tool(page, "query_free")
    fill(panel, "Duration minutes", "0")
    expect_refusal(panel, "Duration minutes must be a whole number from 1 to", "Query free")
    fill(panel, "Duration minutes", "45")
    button(panel, "Query free").click()
    assert sent(page, site_service, sandbox, 2)["durationMinutes"] == 45


def test_a_series_ends_on_the_day_shown_and_keeps_its_other_reminders(page, site_service, sandbox):
    reminders = [{"method": "email", "minutes": 60}, {"method": "popup", "minutes": 5}]
    series = call(
        "create_event",
        calendarId="primary",
        **new_york(2, "22:00", "23:00"),
        recurrence=["RRULE:FREQ=DAILY;UNTIL=20270305T030000Z"],
        reminders={"overrides": reminders},
    )
    site_service.step(sandbox.id, series)
    page.reload()
    page.locator(".pt-event").first.click()
    panel = page.get_by_role("dialog")
    panel.get_by_text("The whole series").click()
    settle(page)
    panel.get_by_text("Repeats and more").click()
    settle(page)
    last_day = panel.get_by_role("group", name="Last day")
    expect(last_day.get_by_role("spinbutton").last).to_have_text("04")
    type_date(panel, "Last day", "day,", "06")
    fill(panel, "Reminder, minutes before", "90")
    button(panel, "Save").click()
    arguments = sent(page, site_service, sandbox, 2)
    assert arguments["recurrence"] == ["RRULE:FREQ=DAILY;UNTIL=20270307T045959Z"]
    assert arguments["reminders"]["overrides"] == [reminders[0] | {"minutes": 90}, reminders[1]]
    expect(page.locator(".pt-event")).to_have_count(5)


def test_a_half_typed_name_chooses_the_person_that_it_matches(page, site_service, sandbox):
    panel = open_tool(page, "insert_acl_rule")
    type_and_enter(panel, "Share with", "Bob B")
    pick(panel, "Role", "reader")
    button(panel, "Insert acl rule").click()
    assert sent(page, site_service, sandbox)["scope"] == {"type": "user", "value": BOB}

    expect(panel).to_be_hidden()
    panel = open_tool(page, "insert_acl_rule")
    pick(panel, "Share with", "Someone else")
    pick(panel, "Role", "reader")
    fill(panel, "Their address", "zoe@")
    expect_refusal(panel, "'zoe@' is not an email address.", "Insert acl rule")
    fill(panel, "Their address", "zoe@example.org")
    button(panel, "Insert acl rule").click()
    assert sent(page, site_service, sandbox, 2)["scope"]["value"] == "zoe@example.org"


def test_half_typed_text_is_neither_a_guest_nor_an_events_id(page, site_service, sandbox):
    panel = open_tool(page, "create_event")
    fill(panel, "Title", "Retro")
    type_and_enter(panel, "People and rooms", "Zoe")
    expect_refusal(panel, "'Zoe' is not an email address.")
    button(panel, "Clear all").click()
    settle(page)
    button(panel, "Create event").click()
    assert "attendees" not in sent(page, site_service, sandbox)

    expect(panel).to_be_hidden()
    panel = open_tool(page, "get_event")
    type_and_enter(panel, "Event", "Retr")
    button(panel, "Get event").click()
    made = site_service.episode(sandbox.id).steps[0].observation["result"]
    assert sent(page, site_service, sandbox, 2)["eventId"] == made["id"]


def test_choosing_another_calendar_keeps_what_was_typed(page, sandbox):
    panel = open_tool(page, "create_event")
    fill(panel, "Title", "Retro")
    pick(panel, "Calendar", "Bob")
    expect(panel.get_by_label("Title")).to_have_value("Retro")
