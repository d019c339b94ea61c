from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from envcore.envs.calendar.actions import call
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.world.times import local
from envcore.ui.shared.words import sentence_case
from tests.browser.actions import button, expect_step, pick, settle
from tests.browser.test_library import HOSTILE
from tests.envs.calendar.sandbox import new_york
from tests.envs.calendar.test_ics import ics
from tests.support import THOROUGH


def open_calendar(page, service, **options):
    episode = service.start("calendar", {"seed": 1, **options}, "dashboard")
    page.goto(f"/play?episode={episode.id}")
    expect(page.locator(".pt-day")).to_have_count(7)
    return episode


def fill(panel, label, text):
    panel.get_by_label(label, exact=True).fill(text)
    panel.get_by_label(label, exact=True).blur()
    settle(panel.page)


def point(page, day, minutes):
    box = page.locator(f'[data-day="{day}"]').bounding_box()
    return box["x"] + box["width"] * 0.88, box["y"] + box["height"] * minutes / 1440


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def drag_out(page, instant, minutes, zone):
    start = local(instant, ZoneInfo(zone))
    first = start.hour * 60 + start.minute
    page.locator(".pt-week-body").evaluate(
        "(pane, share) => pane.scrollTop = pane.scrollHeight * share", (first - 120) / 1440
    )
    drag(page, point(page, start.date(), first + 3), point(page, start.date(), first + minutes - 3))
    return page.get_by_role("dialog")


def open_tool(page, name):
    button(page, "Tools").click()
    page.get_by_role("menuitem", name=sentence_case(name), exact=True).click()
    expect(button(page.get_by_role("dialog"), sentence_case(name))).to_be_visible()
    settle(page)
    return page.get_by_role("dialog")


def finish(page):
    button(page, "Finish").last.click()
    button(page, "It is done").click()
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")


def test_book_across_zones_by_dragging_meet_a_denial_recover_finish_and_replay(page, site_service):
    episode = open_calendar(page, site_service, task_id="three_zones")
    booking = episode.scenario.hidden["solution"][-2]["arguments"]
    goal, users = episode.scenario.hidden["events"][0], episode.scenario.world["users"]
    guests = [users[guest["email"]] for guest in booking["attendees"]]
    start = int(datetime.fromisoformat(booking["start"]["dateTime"]).timestamp())
    expect(button(page, "Finish").last).to_be_in_viewport()

    pick(page, "Time zone", guests[0]["timezone"].split("/")[1].replace("_", " "))
    pick(page, "Also show", guests[0]["name"])
    expect(page.locator(".pt-week-key")).to_contain_text(guests[0]["name"])
    page.reload()
    expect(page.locator(".pt-week-key")).to_contain_text(guests[0]["name"])

    panel = drag_out(page, start, goal["minutes"], guests[0]["timezone"])
    pick(panel, "Calendar", guests[0]["name"])
    button(panel, "Create event").click()
    expect(page.locator(".pt-chip", has_text="denied")).to_be_visible()
    expect(page.get_by_text("on your own calendar, and invite them")).to_be_visible()

    expect(panel).to_be_hidden()
    panel = drag_out(page, start, goal["minutes"], guests[0]["timezone"])
    fill(panel, "Title", goal["title"])
    for guest in guests:
        pick(panel, "People and rooms", guest["name"])
    button(panel, "Create event").click()
    expect(page.locator(".pt-event", has_text=goal["title"])).to_be_visible()
    finish(page)
    expect(page.locator(".pt-checks")).to_contain_text("is within everyone's working hours")

    button(page, "Replay it").click()
    expect(page.locator(".pt-details")).to_contain_text("this needs writerWithoutPrivateAccess")
    expect(page.locator(".pt-marked")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".pt-marked")).to_contain_text(f"added{goal['title']}")
    expect(page.locator(".pt-marked")).to_be_in_viewport()
    assert site_service.verify(episode.id).outcome == "verified"


def test_a_series_is_split_with_the_forms_alone(page, site_service):
    episode = open_calendar(page, site_service, task_id="this_and_following")
    goal, world = episode.scenario.hidden["events"][0], episode.scenario.world
    page.locator(".pt-event", has_text=goal["title"]).click()
    panel = page.get_by_role("dialog")
    panel.get_by_text("The whole series").click()
    settle(page)
    panel.get_by_text("Repeats and more").click()
    settle(page)
    fill(panel, "Times", "3")
    button(panel, "Save").click()
    expect_step(page, 1)
    assert site_service.episode(episode.id).steps[0].action["arguments"].keys() == {
        "calendarId",
        "eventId",
        "recurrence",
    }

    expect(panel).to_be_hidden()
    panel = drag_out(page, goal["starts"][0], 30, episode.scenario.brief["timeZone"])
    fill(panel, "Title", goal["title"])
    fill(panel, "Location", "Online")
    for email in set(goal["people"]) - {episode.scenario.brief["user"]}:
        pick(panel, "People and rooms", world["users"][email]["name"])
    panel.get_by_text("Repeats and more").click()
    settle(page)
    pick(panel, "Repeats", "Weekly")
    pick(panel, "Ends", "After")
    fill(panel, "Times", "5")
    button(panel, "Create event").click()
    expect_step(page, 2)
    finish(page)


def test_invitations_are_answered_by_clicking(page, site_service):
    episode = open_calendar(page, site_service, task_id="invitations")
    for number, goal in enumerate(episode.scenario.hidden["events"], start=1):
        page.locator(".pt-event", has_text=goal["title"]).click()
        button(page, "Accept" if goal["reply"][1] == "accepted" else "Decline").last.click()
        expect_step(page, number)
        expect(page.get_by_role("dialog")).to_be_hidden()
    finish(page)


def test_a_calendar_is_shared_with_its_form(page, site_service):
    episode = open_calendar(page, site_service, task_id="least_privilege")
    goal, world = episode.scenario.hidden["access"][0], episode.scenario.world
    panel = open_tool(page, "insert_acl_rule")
    pick(panel, "Calendar", world["calendars"][goal["calendar"]]["summary"])
    pick(panel, "Share with", world["users"][goal["user"]]["name"])
    pick(panel, "Role", goal["role"])
    button(panel, "Insert acl rule").click()
    expect_step(page, 1)
    finish(page)


def test_dragging_an_event_moves_it_and_the_overlay_hides_what_is_private(page, site_service):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    episode = open_calendar(page, site_service, task_id="sandbox")
    booking = call(
        "create_event", calendarId="primary", summary=HOSTILE, **new_york(2, "10:00", "11:00")
    )
    site_service.step(episode.id, booking)
    pick(page, "Also show", "Bob")
    pick(page, "Also show", "Carol")
    expect(page.locator(".pt-event.pt-busy")).to_have_count(2)
    assert not any(secret in b"".join(frames) for secret in (b"Dentist", b"Budget review"))

    event = page.locator(".pt-event", has_text=HOSTILE)
    box = event.bounding_box()
    drag(page, (box["x"] + 9, box["y"] + 2), point(page, "2027-03-04", 13 * 60 + 3))
    expect_step(page, 2)
    moved = site_service.episode(episode.id).steps[1].observation["result"]
    assert [moved[edge]["dateTime"][8:16] for edge in ("start", "end")] == ["04T13:00", "04T14:00"]
    assert page.locator(".stMain img").count() == 0

    with page.expect_download() as download:
        button(page, ".ics").first.click()
    text = download.value.path().read_text()
    assert (text.count("BEGIN:VEVENT"), "Busy" in text) == (1, False)
    page.goto(f"/replay?episode={episode.id}&step=2")
    expect(page.locator(".pt-mark")).to_have_text(["← was here", "→ moved"])


def test_every_tool_has_a_form_that_sends_it(page, site_service):
    episode = open_calendar(page, site_service, task_id="sandbox")
    names = [name for name in TOOLS if name != "finish"][:: 1 if THOROUGH else 5]
    booking = call(
        "create_event",
        calendarId="primary",
        **new_york(2, "10:00", "11:00"),
        recurrence=["RRULE:FREQ=DAILY"],
    )
    site_service.step(episode.id, booking)
    page.reload()
    for number, name in enumerate(names, start=2):
        button(open_tool(page, name), sentence_case(name)).click()
        expect_step(page, number)
        expect(page.get_by_role("dialog")).to_be_hidden()
    steps = site_service.episode(episode.id).steps[1:]
    assert [step.action["tool_name"] for step in steps] == names
    failed = {step.action["tool_name"] for step in steps if step.observation["failure"]}
    # These need something that has no default, or another target than the first on offer.
    assert failed == set(names) & {
        "get_event_instances", "move_event", "query_freebusy", "insert_acl_rule", "delete_acl_rule",
        "create_calendar", "delete_calendar", "remove_calendar_from_list",
    }  # fmt: skip
    page.goto(f"/replay?episode={episode.id}&step={len(names)}")
    expect_step(page, len(names))


def test_an_uploaded_calendar_opens_in_the_sandbox_at_its_events(page, tmp_path):
    (tmp_path / "work.ics").write_text(
        ics("SUMMARY:Old review\nDTSTART:20240305T150000Z\nDURATION:PT1H")
    )
    page.goto("/library?tab=Calendar")
    page.get_by_role("region", name=".ics files").locator("input[type=file]").set_input_files(
        tmp_path / "work.ics"
    )
    expect(page.get_by_role("cell", name="Old review")).to_be_visible()
    button(page, "Import").click()
    button(page.locator("[class*=st-key-collection-calendar]"), "Play").click()
    expect(page.locator('[data-day="2024-03-05"]')).to_contain_text("Old review 10:00–11:00")
