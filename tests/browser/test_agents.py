import json
import threading

from playwright.sync_api import expect

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import button, choose, decide, expect_step, in_url, open_inbox
from tests.browser.test_calendar import fill, open_calendar, settle
from tests.browser.test_library import HOSTILE
from tests.scripted_model import KEY, TRIAGES, fails, says
from tests.server.test_protocols import send, socket_to
from tests.servers import dashboard
from tests.support import ANSWER


def proposal(page):
    return page.locator(".st-key-proposal")


def test_watch_an_outside_agent_take_over_and_correct_a_proposal(page, site, site_service):
    with socket_to(site) as socket:
        episode_id = send(socket, "reset", {"player": "Outsider", "seed": 2})["metadata"][
            "episode_id"
        ]
        page.goto(f"/replay?episode={episode_id}")
        expect(page.get_by_text("Nobody has taken this step yet.")).to_be_visible()
        for number in (1, 2):
            send(socket, "step", ANSWER)
            expect(page.get_by_text(f"Step {number}, by Outsider")).to_be_visible()
        button(page, "Take over from here").click()
        expect(button(page, "Decide")).to_be_visible()
        assert send(socket, "step", ANSWER)["observation"]["step_count"] == 3

    button(page, "Suggest").click()
    expect(proposal(page)).to_contain_text("heuristic proposes")
    button(page, "Edit").click()
    expect(page.locator('.pt-bar [data-field="category"][aria-pressed="true"]')).to_have_count(1)
    decide(page, {"department": "finance", "action": "escalate", "priority": "low"})
    expect(page.get_by_text("Corrected.")).to_be_visible()
    step = site_service.episode(in_url(page, "episode")).steps[1]
    changed = {"department": "finance", "action": "escalate", "priority": "low"}
    assert step.action == step.by.proposed_action | changed != step.by.proposed_action
    assert [step.action for step in site_service.episode(episode_id).steps] == [ANSWER] * 3


def test_a_rejected_suggestion_is_not_played_and_is_no_help(page, site_service):
    episode_id = open_inbox(page, site_service)
    chosen = page.locator('.pt-bar [data-field][aria-pressed="true"]')
    button(page, "Suggest").click()
    button(page, "Edit").click()
    expect(chosen.first).to_be_visible()
    button(page, "Reject").click()
    expect(chosen).to_have_count(0)
    button(page, "Let it take this step").click()
    expect(proposal(page)).to_contain_text("rejected")
    assert site_service.episode(episode_id).steps == ()

    odd = {"category": "spam", "priority": "high", "department": "finance", "action": "reply"}
    decide(page, odd)
    expect_step(page, 1)
    expect(page.get_by_text("Rejected.", exact=True)).to_be_visible()
    expect(proposal(page).get_by_text("rejected")).to_be_hidden()
    page.reload()
    expect_step(page, 1)
    expect(page.get_by_text("assisted", exact=True)).to_be_hidden()
    button(page, "Suggest").click()
    expect(proposal(page)).to_contain_text("heuristic proposes")
    decide(page, odd)
    expect(page.get_by_text("assisted", exact=True)).to_be_visible()


def test_play_forgets_an_episode_that_has_been_deleted(page, site_service):
    site_service.store.episodes.delete([open_inbox(page, site_service)])
    page.get_by_role("link", name="Play").first.click()
    expect(button(page, "Start")).to_be_visible()


def test_a_proposed_call_is_edited_in_its_form(page, site_service):
    episode = open_calendar(page, site_service)
    for label in ("Search directory", "Create event"):
        button(page, "Suggest").click()
        expect(proposal(page)).to_contain_text(label)
        if label == "Search directory":
            button(page, "Accept").click()
            expect_step(page, 1)
    button(page, "Edit").click()
    panel = page.get_by_role("dialog")
    fill(panel, "Location", "Roof")
    button(panel, "Create event").click()
    expect_step(page, 2)
    step = site_service.episode(episode.id).steps[1]
    assert (step.action["arguments"]["location"], step.by.proposed_by) == ("Roof", "heuristic")
    assert step.action["arguments"] == step.by.proposed_action["arguments"] | {"location": "Roof"}
    assert step.found("progress")
    button(page, "Let it finish").click()
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")


def test_a_slow_model_never_freezes_the_page_and_its_bad_output_shows_in_replay(
    page, model, tmp_path
):
    answer = threading.Event()
    model.script = [
        says(HOSTILE),
        TRIAGES,
        lambda request: answer.wait(120) and TRIAGES,
        fails(401, f"Wrong key {KEY}"),
    ]
    with dashboard(tmp_path) as server:
        episode_id = open_inbox(page, EpisodeService(Store(server.db)), server.url)
        page.get_by_role("combobox", name="Agent").click()
        page.get_by_role("option", name="llm:scripted").click()
        settle(page)
        button(page, "Let it finish").click()
        expect_step(page, 1)
        expect(proposal(page)).to_contain_text("llm:scripted is playing")

        page.reload()
        button(page, "Pause").click()
        expect(proposal(page)).to_contain_text("is thinking")
        choose(page, {"category": "spam"})
        expect(page.get_by_role("button", name="spam", pressed=True)).to_be_visible()
        answer.set()
        expect(proposal(page)).to_contain_text("It reads like a fault report.")
        button(page, "Reject").click()
        button(page, "Suggest").click()
        expect(page.get_by_role("alert")).to_contain_text("Wrong key [key]")
        assert "rejected" in json.dumps(model.requests[-1])

        page.goto(f"{server.url}/replay?episode={episode_id}")
        details = page.locator(".pt-details")
        expect(details).to_contain_text("Refused. The reply has no tool call.")
        expect(details.locator(".pt-reasoning").last).to_have_text(HOSTILE)
        expect(details).to_contain_text("120 tokens in · 15 tokens out")
        assert KEY not in server.log.read_text()
        assert "Traceback" not in server.log.read_text()
