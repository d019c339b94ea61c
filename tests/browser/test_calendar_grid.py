"""The week and zone on show, and dragging on them."""

import json
from datetime import date, datetime, timedelta

import pytest
from playwright.sync_api import expect

from envcore.annotation import projects
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.view.grid import city
from envcore.envs.calendar.world.times import parse_instant
from envcore.store.annotation.projects import Settings
from tests.annotation.test_played_labels import exported
from tests.browser.actions import button, expect_step, in_url, pick, settle
from tests.browser.test_calendar import drag, drag_out, fill, open_calendar, point
from tests.envs.calendar.sandbox import new_york
from tests.envs.calendar.test_ics import ics


def expect_view(page, episode, weeks_on=0, zone=None):
    brief = episode.scenario.brief
    monday = date.fromisoformat(brief["week"]) + timedelta(weeks=weeks_on)
    settle(page)
    expect(page.locator(".pt-day").first).to_have_attribute("data-day", str(monday))
    zones = page.get_by_role("combobox", name="Time zone")
    expect(zones).to_have_value(f"{zone or city(brief['timeZone'])} time")


def look_elsewhere(page, episode):
    button(page, "›").click()
    expect_view(page, episode, 1)
    pick(page, "Time zone", "UTC")
    expect_view(page, episode, 1, "UTC")


def test_a_correction_lies_in_its_own_items_week_and_zone(page, site_service):
    sources = [
        site_service.start("calendar", {"task_id": "book_meeting", "seed": seed}, "agent")
        for seed in (1, 3)
    ]
    for source in sources:
        site_service.step(source.id, call("finish", outcome="cannot"))
    ids = [source.id for source in sources]
    project = projects.of_steps(
        site_service.store, "weeks", "calendar", ids, Settings(overlap=1), limit=9
    )
    page.goto(f"/label?project={project.id}&annotator=Ana")
    expect(page.locator(".pt-day")).to_have_count(7)
    shown = page.locator(".stMain").inner_text()
    first, second = sorted(sources, key=lambda s: s.scenario.brief["task"] not in shown)
    assert first.scenario.brief["week"] != second.scenario.brief["week"]
    look_elsewhere(page, first)
    earlier_address = page.url
    button(page, "Right").click()
    expect(page.get_by_text(second.scenario.brief["task"])).to_be_visible()
    expect_view(page, second)
    page.goto(earlier_address)
    expect_view(page, second)

    booking = second.scenario.hidden["solution"][-2]["arguments"]
    start, end = (parse_instant(booking[edge]["dateTime"], edge) for edge in ("start", "end"))
    guests = [second.scenario.world["users"][g["email"]]["name"] for g in booking["attendees"]]
    pick(page, "Also show", guests[0])
    panel = drag_out(page, start, (end - start) // 60, second.scenario.brief["timeZone"])
    fill(panel, "Title", booking["summary"])
    for guest in guests:
        pick(panel, "People and rooms", guest)
    button(panel, "Create event").click()
    expect(page.get_by_text("It ran on a fork.")).to_be_visible()
    # A trial stays on the item, and so keeps what the annotator chose to see.
    expect(page.locator(".pt-week-key")).to_contain_text(guests[0])
    page.get_by_text("other", exact=True).click()
    button(page, "Save as wrong").click()
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    pairs = [json.dumps(pair["chosen"]) for pair in exported(site_service.store, "dpo")]
    assert any(booking["start"]["dateTime"] in pair for pair in pairs)


def test_a_new_episode_opens_at_its_own_week_and_zone(page, site_service):
    first = open_calendar(page, site_service, task_id="book_meeting")
    look_elsewhere(page, first)
    page.reload()
    expect_view(page, first, 1, "UTC")
    button(page, "Finish").last.click()
    button(page, "It is done").click()
    button(page, "Play another").click()
    expect(page.locator(".pt-day")).to_have_count(7)
    second = site_service.episode(in_url(page, "episode"))
    expect_view(page, second)
    look_elsewhere(page, second)
    page.go_back()
    expect_view(page, second, 1)


def test_a_link_sets_the_view_and_nonsense_in_it_is_passed_over(page, site_service):
    episode = open_calendar(page, site_service, task_id="sandbox")
    address = f"/play?episode={episode.id}"
    page.goto(f"{address}&week=2027-03-09&zone=London+time&show=Bob+Brennan,+Engineering")
    expect_view(page, episode, 1, "London")
    expect(page.locator(".pt-week-key")).to_contain_text("Bob")
    for week in ("soon", "9999-12-31"):
        page.goto(f"{address}&week={week}&zone=Mars&show=Nobody")
        expect_view(page, episode)


@pytest.mark.parametrize("day", ["1600-01-02", "2100-12-30"])
def test_the_first_and_the_last_week_open(page, site_service, day):
    text = ics(f"SUMMARY:Edge\nDTSTART:{day.replace('-', '')}T150000Z\nDURATION:PT1H")
    events = [read.item for read in IcsFormat().read(text)]
    site_service.store.collections.merge("calendar", day, events)
    open_calendar(page, site_service, task_id="sandbox", collection=day)
    page.locator(".pt-event", has_text="Edge").click()
    expect(page.get_by_role("dialog").get_by_label("Title")).to_have_value("Edge")


@pytest.mark.parametrize(
    ("held", "dropped", "start"),
    [
        (("2027-03-03", 60), ("2027-03-03", 120), "2027-03-02T23:00"),
        (("2027-03-03", 90), ("2027-03-05", 30), "2027-03-04T21:00"),
        (("2027-03-02", 23 * 60), ("2027-03-04", 20 * 60), "2027-03-04T19:00"),
    ],
)
def test_an_event_across_midnight_moves_as_far_as_it_is_dragged(
    page, site_service, held, dropped, start
):
    episode = open_calendar(page, site_service, task_id="sandbox")
    night = new_york(2, "22:00", "23:00") | {"end": new_york(3, "01:00", "02:00")["end"]}
    site_service.step(episode.id, call("create_event", calendarId="primary", **night))
    page.reload()
    page.locator(f'[data-day="{held[0]}"] .pt-event').scroll_into_view_if_needed()
    page.locator(".pt-week-body").evaluate(
        "(pane, share) => pane.scrollTop = pane.scrollHeight * share", held[1] // 720
    )
    x, y = point(page, *held)
    drag(page, (x - 40, y), point(page, *dropped))
    expect_step(page, 2)
    moved = site_service.episode(episode.id).steps[1].observation["result"]
    times = [datetime.fromisoformat(moved[edge]["dateTime"]) for edge in ("start", "end")]
    assert (times[0].isoformat()[:16], times[1] - times[0]) == (start, timedelta(hours=4))
