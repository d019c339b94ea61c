import json
import random

import pytest
from playwright.sync_api import expect

from envcore.annotation import gold, projects
from envcore.annotation.queue import Queue
from envcore.envs.email.models import LABELS
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from envcore.store.store import Store
from tests.annotation.mail import mail_project
from tests.browser.actions import button, choose, decide, in_url, keys_for, pick, settle
from tests.browser.test_library import HOSTILE
from tests.servers import SlowProxy, dashboard
from tests.support import ANSWER, THOROUGH

SPAM = {"category": "spam", "priority": "low", "department": "ignore", "action": "archive"}


def open_deck(page, project, url="", who="Ana"):
    page.goto(f"{url}/label?project={project.id}&annotator={who}")
    expect(page.locator(".pt-deck .pt-subject")).to_be_visible()


def expect_item(page, key):
    expect(page.locator(".pt-deck")).to_have_attribute("data-item", key)


def expect_saved(page):
    expect(page.locator(".pt-deck-head [role=status]")).to_have_text("✓ Saved")


def logged(store, project):
    with label_log.reading(store.database, project) as items:
        return {item.key: item for item in items.with_labels()}


def test_fast_typing_through_delay_a_refresh_and_a_restart(page, tmp_path):
    chance, count = random.Random(5), 200 if THOROUGH else 60
    typed = [{f: chance.choice(values) for f, values in LABELS.items()} for _ in range(count)]
    with dashboard(tmp_path) as server, SlowProxy(server.port, 0.2) as proxy:
        store = Store(server.db)
        project = mail_project(store, count, overlap=1)
        open_deck(page, project, proxy.url)
        for number, key in enumerate(key for labels in typed for key in keys_for(labels)):
            if number % len(LABELS) == 0:
                expect_item(page, f"m{number // len(LABELS)}")
            page.keyboard.press(key)
            page.wait_for_timeout(chance.uniform(30, 80))
            if number == count + 1:
                page.reload()
                expect_item(page, f"m{count // 4}")
            elif number == 2 * count + 2:
                server.kill()
                expect(page.get_by_role("dialog")).to_be_visible()
                page.keyboard.press("Escape")
                expect(page.get_by_role("dialog")).to_be_hidden()
            elif number == 2 * count + 20:
                expect(page.get_by_text("kept in this browser")).to_be_visible()
                server.start()
        expect(page.get_by_text("Every item has its labels")).to_be_visible()
        expect_saved(page)
    stored = {key: [e.answers for e in item.log] for key, item in logged(store, project).items()}
    assert stored == {f"m{number}": [labels] for number, labels in enumerate(typed)}


def test_from_unlabelled_mail_to_a_graded_agent_and_an_export(new_page, site, tmp_path):
    path = tmp_path / "loop.csv"
    path.write_text(f"id,text\na,My till is down\nb,Buy pills\nc,{HOSTILE}\n")
    lead = new_page()
    lead.goto("/library")
    lead.locator("input[type=file]").first.set_input_files(path)
    button(lead, "Import").first.click()
    expect(lead.get_by_text("3 added")).to_be_visible()
    lead.goto("/review")
    pick(lead, "Collection", "loop")
    button(lead, "Create the project").click()
    expect(lead.get_by_text("Nobody has started yet")).to_be_visible()

    for who, last in (("Ana", SPAM), ("Bo", SPAM | {"category": "sales"})):
        page = new_page()
        page.goto(f"/label?project={in_url(lead, 'project')}")
        page.get_by_label("Your name").fill(who)
        page.keyboard.press("Enter")
        for key, labels in zip("abc", (ANSWER, SPAM, last), strict=True):
            expect_item(page, key)
            expect(page.locator(".pt-deck [aria-pressed=true]")).to_have_count(0)
            choose(page, labels)
        expect_saved(page)

    lead.get_by_role("tab", name="Agreement").click()
    expect(lead.get_by_role("row", name="Category")).to_contain_text("67%0.545")
    lead.get_by_role("tab", name="Gold").click()
    expect(lead.get_by_text("Not in it yet: 1 to settle.")).to_be_visible()
    lead.get_by_role("tab", name="Settle").click()
    expect(lead.locator(".pt-aside")).to_contain_text("AnaBoCategoryspamsales")
    expect(lead.locator(".pt-body")).to_have_text(HOSTILE)
    decide(lead, SPAM | {"category": "sales"})
    expect_saved(lead)
    lead.get_by_role("tab", name="Gold").click()
    button(lead, "Publish version 1").click()
    expect(lead.get_by_role("cell", name="Version 1")).to_be_visible()

    with site.client() as http:
        reply = http.post("/reset", json={"collection": "loop", "task_id": 1}).json()
        right = {"a": "support", "b": "spam", "c": "sales"}
        while not reply["done"]:
            category = right[reply["observation"]["current_email"]["email_id"]]
            reply = http.post("/step", json={"category": category}).json()
    assert (reply["info"]["success"], reply["info"]["score"]) == (True, pytest.approx(0.9))

    with lead.expect_download() as download:
        button(lead, "JSONL").click()
    rows = list(map(json.loads, download.value.path().read_text().splitlines()))
    assert {row["email_id"]: row["category"] for row in rows} == right
    assert [row["settled_by"] for row in rows] == ["agreement", "agreement", "decision"]
    assert {(row["gold_version"], *row["annotators"]) for row in rows} == {(1, "Ana", "Bo")}


def test_undo_revise_skip_flag_note_look_up_and_take_a_suggestion(page, site_service):
    project = mail_project(site_service.store, 8, "keys", suggest="heuristic")
    open_deck(page, project)
    choose(page, ANSWER)
    page.keyboard.press("Backspace")
    expect_item(page, "m0")
    choose(page, {"action": "forward"})
    page.keyboard.press("ArrowLeft")
    choose(page, {"priority": "high"})
    for key in ("Enter", "k", "o", *"o1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".pt-lookup")).to_contain_text("o1")
    for key in ("n", *"why 1", "Enter", "u", "Enter"):
        page.keyboard.press(key)
    expect_item(page, "m3")
    button(page, "Take the suggestion").click()
    expect_item(page, "m4")
    expect_saved(page)
    Queue(site_service.store, project).record([("m4", Entry("label", "Ana", SPAM))])
    choose(page, ANSWER)
    expect(page.get_by_text("done in another tab")).to_be_visible()
    page.keyboard.type("nunsent")
    button(page, "Stop for now").click()
    expect(page.get_by_label("Your name")).to_be_visible()
    with label_log.reading(site_service.store.database, project) as stored:
        assert stored.tallies()["Ana"].leased == 0

    items = logged(site_service.store, project)
    first, flagged, suggested = (items[key].labels["Ana"] for key in ("m0", "m2", "m3"))
    assert first.answers == ANSWER | {"action": "forward", "priority": "high"}
    assert [entry.kind for entry in items["m1"].log] == ["skip"]
    assert (flagged.ambiguous, flagged.note, flagged.answers) == (True, "why 1", {})
    assert suggested.suggestion == {"agent": "heuristic", "action": suggested.answers}


def test_a_scenario_that_fails_its_checks_says_which_and_a_solved_one_is_gold(page, site_service):
    store = site_service.store
    project = projects.of_scenarios(
        store, "played", "calendar", ["three_zones"], range(1), {}, Settings(overlap=1)
    )
    page.goto(f"/label?project={project.id}&annotator=Ana")
    button(page, "Finish").last.click()
    button(page, "It is done").click()
    expect(page.get_by_text("Not accepted.")).to_be_visible()
    expect(page.locator(".pt-failed-check").first).to_contain_text("✗")
    button(page, "Try again").click()
    expect(page.locator(".pt-day")).to_have_count(7)

    attempt = site_service.episode(logged(store, project)["three_zones/0"].log[-1].episode_id)
    for action in attempt.scenario.hidden["solution"]:
        site_service.step(attempt.id, action)
    page.reload()
    button(page, "Submit as gold").click()
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    assert attempt.id in gold.gold_episode_ids(store)


def test_mark_an_agents_step_right_and_correct_the_next(page, site_service):
    source = site_service.start("email", {"seed": 1, "player": "bot"}, "agent")
    for _ in range(2):
        site_service.step(source.id, ANSWER)
    site_service.stop(source.id)
    project = projects.of_steps(
        site_service.store, "steps", "email", [source.id], Settings(overlap=1), limit=9
    )
    page.goto(f"/label?project={project.id}&annotator=Ana")
    button(page, "Right").click()
    expect(page.get_by_text("Step 2: bot did this")).to_be_visible()
    settle(page)
    choose(page, SPAM)
    page.keyboard.press("Enter")
    expect(page.get_by_text("It ran on a fork.")).to_be_visible()
    page.get_by_text("wrong category").click()
    expect(button(page, "Save as wrong")).to_be_enabled()
    page.keyboard.press("y")
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    right, wrong = (item.answers for item in gold.settled(site_service.store, project))
    assert right == {"verdict": "right"}
    assert (wrong["failure"], wrong["action"]) == ("wrong category", SPAM)
