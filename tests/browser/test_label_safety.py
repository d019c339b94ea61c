"""Tabs that stay open while the project, the server or the person changes."""

import csv

import pytest
from playwright.sync_api import expect

from envcore.annotation import gold, projects
from envcore.annotation.decisions import decide as lead_decides
from envcore.annotation.queue import Queue
from envcore.envs.calendar.actions import call
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from envcore.store.store import Store
from tests.annotation.mail import label, mail_project
from tests.browser.actions import button, choose, settle
from tests.browser.test_labelling import SPAM, expect_item, expect_saved, logged, open_deck
from tests.browser.test_library import HOSTILE
from tests.servers import PLAYTHROUGH, Server, dashboard
from tests.support import ANSWER

SYNC = "**/labelling/sync"


def set_open(store, project, is_open):
    Queue(store, project).change_settings(project.settings.model_copy(update={"is_open": is_open}))


def said(store, project):
    return {
        (key, who): entry.answers
        for key, item in logged(store, project).items()
        for who, entry in item.labels.items()
    }


def expect_kept(page, count):
    expect(page.locator(".pt-deck-head")).to_contain_text(f"{count} kept in this browser")


def test_a_closed_project_refuses_a_label_and_the_tab_keeps_it(page, site_service):
    store = site_service.store
    project = mail_project(store, 6, "closes")
    open_deck(page, project)
    settle(page)
    set_open(store, project, False)
    choose(page, SPAM)
    expect(page.get_by_role("alert")).to_contain_text("Not stored. This project's queue is closed")
    choose(page, ANSWER)
    page.reload()
    expect(page.get_by_text("Press ← to see your answers")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".pt-deck [data-value=spam]")).to_have_attribute("aria-pressed", "true")
    expect_kept(page, 1)
    assert said(store, project) == {}
    set_open(store, project, True)
    expect_saved(page)
    assert said(store, project) == {("m0", "Ana"): SPAM}


def test_a_published_project_refuses_a_revision(page, site_service):
    project = mail_project(site_service.store, 1, "published", overlap=1)
    open_deck(page, project)
    choose(page, ANSWER)
    expect_saved(page)
    gold.publish(site_service.store, project, "Lea")
    page.keyboard.press("ArrowLeft")
    choose(page, {"category": "spam"})
    expect_kept(page, 1)
    assert said(site_service.store, project) == {("m0", "Ana"): ANSWER}


def finish_project(service, name):
    source = service.start("calendar", {"task_id": "sandbox", "player": name}, "agent")
    service.step(source.id, call("finish", outcome="done"))
    return projects.of_steps(
        service.store, name, "calendar", [source.id], Settings(overlap=1), limit=1
    )


def test_a_closed_project_refuses_a_verdict_on_a_step_and_keeps_its_note(page, site_service):
    store, project = site_service.store, finish_project(site_service, "closed steps")
    page.goto(f"/label?project={project.id}&annotator=Ana")
    page.get_by_placeholder("A note").fill("Good call")
    set_open(store, project, False)
    button(page, "Right").click()
    expect(page.get_by_text("Your work stays in this tab")).to_be_visible()
    assert said(store, project) == {}
    set_open(store, project, True)
    settle(page)
    button(page, "Right").click()
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    (item,) = logged(store, project).values()
    assert item.labels["Ana"].note == "Good call"


def test_the_agents_own_finish_is_refused_as_its_correction(page, site_service):
    project = finish_project(site_service, "same finish")
    page.goto(f"/label?project={project.id}&annotator=Ana")
    button(page, "Finish").last.click()
    button(page, "It is done").click()
    expect(page.get_by_text("That is the action that the agent took.")).to_be_visible()
    expect(button(page, "Save as wrong")).to_be_disabled()


def test_the_lead_sees_a_revision_and_never_decides_on_labels_unseen(page, site_service):
    queue = Queue(site_service.store, mail_project(site_service.store, 2, "revised"))
    label(queue, "Ana", "m0")
    label(queue, "Bo", "m0", category="spam")
    lead_decides(queue, "m0", {"category": "spam"}, "Lea")
    label(queue, "Bo", "m0", category="sales")
    page.goto(f"/review?project={queue.project.id}&tab=Settle")
    aside = page.locator(".pt-aside")
    expect(aside).to_contain_text("Lea had decided spam")
    expect(aside).to_contain_text("Bo changed spam to sales")
    settle(page)
    label(queue, "Bo", "m0", category="billing")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Its labels changed while it was on show")).to_be_visible()
    expect(aside).to_contain_text("Bo changed spam to billing")
    assert gold.settled(site_service.store, queue.project) == []
    page.keyboard.press("Enter")
    expect_saved(page)
    assert gold.settled(site_service.store, queue.project)[0].answers["category"] == "spam"


def test_labels_left_unsent_go_in_under_their_author_when_another_starts(page, site_service):
    project = mail_project(site_service.store, 6, "one browser")
    open_deck(page, project)
    page.route(SYNC, lambda route: route.abort())
    choose(page, SPAM)
    expect_kept(page, 1)
    page.goto("/health")
    page.unroute(SYNC)
    open_deck(page, project, who="Bo")
    choose(page, ANSWER)
    expect_saved(page)
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.includes('outbox'))")
    assert said(site_service.store, project) == {("m0", "Ana"): SPAM, ("m0", "Bo"): ANSWER}


def test_unsent_labels_are_not_stored_under_whoever_signs_in_next(page, tmp_path):
    with Server(tmp_path, (*PLAYTHROUGH, "--sign-in", "--port")) as server:
        store = Store(server.db)
        project = mail_project(store, 6)
        tokens = {who: store.users.add(who, "annotator") for who in ("Ana", "Bo")}

        def sign_in(who):
            page.context.request.get(f"{server.url}/sign-in?token={tokens[who]}", max_redirects=0)

        sign_in("Ana")
        open_deck(page, project, server.url)
        page.route(SYNC, lambda route: route.abort())
        choose(page, SPAM)
        expect_kept(page, 1)
        sign_in("Bo")
        page.unroute(SYNC)
        expect(page.get_by_role("alert")).to_contain_text("now signed in as Bo")
        choose(page, ANSWER)
        page.reload()
        expect(page.get_by_text("keeps 1 unsent by Ana")).to_be_visible()
        assert said(store, project) == {}
        sign_in("Ana")
        page.reload()
        expect_saved(page)
        assert said(store, project) == {("m0", "Ana"): SPAM}


def test_no_key_labels_an_email_that_is_covered_or_has_not_come(page, tmp_path):
    with dashboard(tmp_path) as server:
        store = Store(server.db)
        project = mail_project(store, 7, overlap=1)
        open_deck(page, project, server.url)
        server.kill()
        expect(page.get_by_role("dialog")).to_be_visible()
        choose(page, SPAM)
        expect_item(page, "m0")
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_be_hidden()
        for _ in range(3):
            choose(page, ANSWER)
        expect(page.get_by_text("Waiting for the next item")).to_be_visible()
        choose(page, SPAM)
        server.start()
        expect_item(page, "m3")
        expect_saved(page)
    assert said(store, project) == {(f"m{n}", "Ana"): ANSWER for n in range(3)}


def test_a_field_added_meanwhile_is_asked_of_items_already_labelled(new_page, site_service):
    project = mail_project(site_service.store, 2, "grows", overlap=1, fields=("category",))
    page, lead = new_page(), new_page()
    open_deck(page, project)
    choose(page, {"category": "spam"})
    expect_saved(page)
    lead.goto(f"/review?project={project.id}&tab=Settings")
    lead.get_by_text("priority", exact=True).click()
    # With no pause, the text and the click reach the server together.
    lead.get_by_role("textbox", name="Guidelines").fill("Low unless it is urgent.")
    button(lead, "Save").click()
    expect(lead.get_by_text("Saved", exact=True)).to_be_visible()
    assert site_service.store.projects.get(project.id).settings.guidelines.startswith("Low")

    choose(page, {"category": "sales"})
    for _ in range(2):
        expect(page.locator(".pt-deck [aria-pressed=true]")).to_have_count(1)
        choose(page, {"priority": "low"})
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    assert [item.answers for item in gold.settled(site_service.store, project)] == [
        {"category": category, "priority": "low"} for category in ("spam", "sales")
    ]


@pytest.fixture
def noted(site_service):
    queue = Queue(site_service.store, mail_project(site_service.store, 9, "noted"))
    queue.claim("Gone", 20)
    queue.record(
        [
            ("m0", Entry("label", "Ana", ANSWER, note=HOSTILE)),
            ("m1", Entry("skip", "Bo", note="Not my language")),
            ("m2", Entry("label", "Ana", ANSWER)),
        ]
    )
    return queue


def test_the_lead_reads_notes_and_skips_and_releases_what_someone_holds(page, noted):
    page.goto(f"/review?project={noted.project.id}")
    rows = page.locator(".pt-notes tbody tr")
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text="Mail 0.")).to_contain_text(HOSTILE)
    page.get_by_text("Skips", exact=True).click()
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("Bo skipped itNot my language")
    with page.expect_download() as download:
        button(page, "CSV").click()
    (row,) = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["item"], row["note"]) == ("m1", "Not my language")

    button(page, "Release items in hand").click()
    page.get_by_role("button", name="Release", exact=True).click()
    expect(button(page, "Release items in hand")).to_be_hidden()
    assert noted.claim("Cy", 1) == ["m0"]
