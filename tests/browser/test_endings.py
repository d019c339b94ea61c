"""An ending says why it came, how the score is made, and which step was the mistake."""

import re

from playwright.sync_api import expect

from envcore.core.tools import tool_call
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from envcore.ui.shared import words
from tests.browser.actions import button, decide, expect_step, in_url, open_inbox
from tests.browser.seeing import cut_off
from tests.servers import dashboard
from tests.slips import in_the_wrong_zone
from tests.support import ANSWER, take_steps


def figure(page, row):
    text = page.get_by_role("row", name=row).locator("td").last.inner_text()
    return float(text.replace("−", "-"))


def test_a_stopped_shift_shows_its_sum_its_charge_and_lateness_on_the_late_email(
    page, site_service
):
    episode = site_service.start("email", {"task_id": 4, "seed": 3}, "dashboard")
    while not any(step.found("late") for step in episode.steps):
        episode = site_service.step(episode.id, {"wait": True})
    mail = episode.world_after(len(episode.steps))["mail"].values()
    late = next(one["subject"] for one in mail if one["overdue"])
    page.goto(f"/play?episode={episode.id}")
    expect(page.locator(".pt-mail-item", has_text=late).last).to_contain_text("late −")
    expect(page.get_by_text("Meanwhile:")).to_be_visible()
    take_steps(site_service, episode.id, "oracle", len(episode.steps), limit=30)
    page.reload()
    button(page, "Stop").click()
    button(page, "End it here").click()
    for _ in range(2):
        expect(page.locator(".pt-why-ended")).to_contain_text("It was stopped after")
        earned, charge, idle, best = (
            figure(page, row)
            for row in ("Earned in", "Charge for stop", "Idling earns", "reference earns,")
        )
        score = site_service.episode(episode.id).result.score
        assert (charge < 0, abs((earned + charge - idle) / (best - idle) - score) < 0.005) == (
            True,
            True,
        )
        expect(page.locator(".pt-score-sum")).to_contain_text(f"= {words.score(score)}")
        assert cut_off(page, ".pt-scores, .pt-shift-score, .st-key-once-ending") == []
        page.reload()
    expect(page.locator(".pt-shift-score table").last).to_contain_text("never handled")
    rows = page.locator(".pt-tall").get_by_role("row", name=late[:30])
    expect(rows.first.locator("td").last).to_contain_text("−")


def test_a_finished_shift_has_no_charge_and_says_where_it_lost_most(page, site_service):
    episode = site_service.start("email", {"task_id": 4, "seed": 3}, "dashboard")
    take_steps(site_service, episode.id, "heuristic", 0)
    page.goto(f"/play?episode={episode.id}")
    losses = page.locator(".pt-shift-score table").last
    expect(losses).to_contain_text("wrong")
    expect(page.get_by_text("Charge for stopping")).to_have_count(0)
    assert cut_off(page, ".pt-scores, .pt-shift-score, .st-key-once-ending") == []
    subject = losses.get_by_role("link").first.inner_text().rstrip("…")
    losses.get_by_role("link").first.click()
    expect(page.locator(".pt-details")).to_contain_text(subject)


def test_the_booking_in_the_wrong_zone_is_the_mistake_and_the_wanted_time_is_drawn(
    page, site_service
):
    episode, index, wanted = in_the_wrong_zone(site_service)
    told = re.compile(f"Wanted {wanted:%H:%M} in [\\w ]+, got {wanted:%H:%M} in ")
    page.goto(f"/play?episode={episode.id}")
    expect(page.locator(".pt-failed-check")).to_contain_text(told)
    expect(page.locator(".pt-event.pt-wanted")).to_contain_text(f"{wanted:%H:%M}")
    assert cut_off(page, ".pt-failed-check") == []
    page.locator(".pt-still-week").scroll_into_view_if_needed()
    assert cut_off(page, ".pt-event.pt-marked") == []
    page.get_by_role("link", name=f"Caused by step {index + 1}").click()
    expect(page.locator(".pt-blame")).to_contain_text(told)
    expect(page.locator(".pt-event.pt-marked")).to_have_count(2)
    assert cut_off(page, ".pt-event.pt-marked, .pt-blame") == []
    page.keyboard.press("ArrowRight")
    for _ in range(2):
        page.keyboard.press("m")
        expect_step(page, index + 1)


def test_an_office_ending_links_each_failed_check_to_its_step(page, site_service):
    episode, index, _ = in_the_wrong_zone(site_service, "outside_call", env="office")
    page.goto(f"/play?episode={episode.id}")
    page.get_by_role("link", name=f"Caused by step {index + 1}.").first.click()
    expect(page.locator(".pt-blame")).to_contain_text("This step is the mistake")


def test_the_step_limit_is_announced(page, site_service):
    episode = site_service.start("calendar", {"seed": 1}, "dashboard")
    while episode.is_open:
        episode = site_service.step(episode.id, tool_call("search_directory", {}))
    for address in (f"/play?episode={episode.id}", f"/replay?episode={episode.id}&step=999"):
        page.goto(address)
        expect(page.get_by_text(f"reached the limit of {len(episode.steps)} steps")).to_be_visible()


def test_a_duel_says_who_won_under_the_name_given_on_home(page, site_service):
    page.goto("/")
    page.get_by_placeholder("Your name").fill("Duellist")
    button(page, "You against the agent").click()
    expect(button(page, "Decide")).to_be_visible()
    take_steps(site_service, in_url(page, "episode"), "oracle", 0, limit=4)
    page.reload()
    expect(button(page, "Decide")).to_be_visible()
    decide(page, ANSWER)
    expect(page.locator(".pt-winner")).to_contain_text(
        re.compile(r"^Duellist wins, 0\.\d+ to 0\.\d+\.$")
    )
    assert cut_off(page, ".pt-winner") == []


def test_a_cut_network_is_shown_and_the_move_is_played_once_it_is_back(page, tmp_path):
    with dashboard(tmp_path) as server:
        service = EpisodeService(Store(server.db))
        episode_id = open_inbox(page, service, server.url)
        server.kill()
        decide(page, ANSWER)
        expect(page.get_by_role("alert")).to_contain_text("The connection is lost")
        server.start()
        expect_step(page, 1)
        expect(page.get_by_text("The connection is lost")).to_have_count(0)
        assert [step.action for step in service.episode(episode_id).steps] == [ANSWER]
