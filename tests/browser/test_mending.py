"""Slips in Play: what was typed survives, and a failed or unwanted step can be put right."""

from playwright.sync_api import expect

from envcore.envs.calendar.actions import call
from tests.browser.actions import button, choose, expect_step, in_url, open_inbox, pick, settle
from tests.browser.test_calendar import fill, open_calendar, open_tool
from tests.support import ANSWER, take_steps, without_gold


def with_a_series(page, service):
    episode = service.start("calendar", {"task_id": "sandbox", "seed": 1}, "dashboard")
    brief = episode.scenario.brief
    times = {
        edge: {"dateTime": f"{brief['week']}T{clock}", "timeZone": brief["timeZone"]}
        for edge, clock in (("start", "10:00:00"), ("end", "11:00:00"))
    }
    daily = {"summary": "Huddle", "recurrence": ["RRULE:FREQ=DAILY;COUNT=5"], **times}
    service.step(episode.id, call("create_event", calendarId="primary", **daily))
    page.goto(f"/play?episode={episode.id}")
    return episode.id


def events(page, title):
    return page.locator(".pt-event", has_text=title)


def open_event(page, title, number):
    page.wait_for_timeout(600)
    events(page, title).nth(number).click()
    expect(button(page.get_by_role("dialog"), "Save")).to_be_visible()
    settle(page)
    return page.get_by_role("dialog")


def test_this_and_following_keeps_what_was_typed_and_a_deletion_is_undone(page, site_service):
    episode_id = with_a_series(page, site_service)
    panel = open_event(page, "Huddle", 2)
    fill(panel, "Title", "Stand-up")
    fill(panel, "Minutes", "45")
    for scope in ("The whole series", "This event", "This and following"):
        panel.get_by_text(scope).click()
        settle(page)
        expect(panel.get_by_label("Title", exact=True)).to_have_value("Stand-up")
    button(panel, "Save").click()
    expect(events(page, "Stand-up 10:00–10:45")).to_have_count(3)
    expect(events(page, "Huddle")).to_have_count(2)
    expect(page.get_by_text("Times are in")).to_be_visible()

    for scope, left in (("This event", 2), ("This and following", 1), ("The whole series", 0)):
        panel = open_event(page, "Stand-up", 1)
        panel.get_by_text(scope).click()
        settle(page)
        button(panel, "Delete").click()
        expect(events(page, "Stand-up")).to_have_count(left)
        page.reload()
        button(page, "Undo the deletion").click()
        expect(events(page, "Stand-up")).to_have_count(3)
    episode = site_service.episode(episode_id)
    assert [step.observation["status"] for step in episode.steps] == ["success"] * 9


def test_a_form_survives_another_calendar_a_denial_and_the_keys_n_and_g(page, site_service):
    episode = open_calendar(page, site_service, task_id="three_zones")
    users, me = episode.scenario.world["users"], episode.scenario.brief["user"]
    other = next(user["name"] for key, user in users.items() if key != me and "seats" not in user)
    panel = open_tool(page, "create_event")
    fill(panel, "Title", "Kept")
    for place in (
        panel.get_by_role("spinbutton").first,
        panel.get_by_text("All day"),
        button(panel, "Close"),
    ):
        place.focus()
        page.keyboard.type("ngu")
    pick(panel, "Calendar", other, exact=True)
    expect(panel.get_by_label("Title", exact=True)).to_have_value("Kept")
    assert site_service.episode(episode.id).steps == ()
    button(panel, "Create event").click()
    said = page.locator(".pt-notice.pt-warn > div").first
    expect(said).to_contain_text("You can put it on your own calendar")
    assert not any(word in said.inner_text() for word in ("primary", "@", "writer"))
    button(page, "Edit and send again").click()
    expect(panel.get_by_label("Title", exact=True)).to_have_value("Kept")
    pick(panel, "Calendar", users[me]["name"], exact=True)
    button(panel, "Create event").click()
    expect(events(page, "Kept")).to_have_count(1)


def test_a_call_that_met_a_fault_is_retried(page, site_service):
    episode = site_service.start("calendar", {"seed": 1, "faults": ["backend"]}, "dashboard")
    while not (episode.steps and episode.steps[-1].observation["failure"]):
        episode = site_service.step(episode.id, call("search_directory", query="room"))
    page.goto(f"/play?episode={episode.id}")
    expect(page.get_by_text("nothing was changed. Try again.")).to_be_visible()
    button(page, "Retry").click()
    expect_step(page, len(episode.steps) + 1)
    assert site_service.episode(episode.id).steps[-1].action == episode.steps[-1].action


def test_keys_play_on_after_an_agent_is_chosen(page, site_service):
    open_inbox(page, site_service)
    page.get_by_role("combobox", name="Agent").click()
    page.get_by_role("option", name="random").click()
    settle(page)
    choose(page, ANSWER)
    expect(page.locator('.pt-bar [aria-pressed="true"]')).to_have_count(len(ANSWER))


def test_the_name_on_home_is_used_by_play_now_and_by_taking_over(page, site_service):
    for name, start in (("First", "Play now"), ("Second", "Replay the latest")):
        page.goto("/")
        page.get_by_placeholder("Your name").fill(name)
        button(page, start).first.click()
        if name == "Second":
            button(page, "Take over from here").click()
        expect(page.get_by_text(f"{name} · built-in")).to_be_visible()
        expect(page.get_by_role("button", name="Guidelines")).to_be_visible()
        assert site_service.episode(in_url(page, "episode")).header.player == name


def test_no_look_ups_without_records_and_no_link_to_a_deleted_parent(page, site_service):
    parent = take_steps(site_service, without_gold(site_service).id, "heuristic", 0, limit=1)
    fork = site_service.fork(parent.id, 1, "Ana", "dashboard")
    site_service.store.episodes.delete([parent.id])
    page.goto(f"/play?episode={fork.id}")
    expect(button(page, "Decide")).to_be_visible()
    expect(page.locator('[data-field="use_tool"]')).to_have_count(0)
    expect(page.get_by_text("forked from an episode that is not here")).to_be_visible()
