"""Logs, servers and recordings from other people."""

import json

import pytest
from playwright.sync_api import expect

import envcore
from tests.browser.actions import button, expect_step, in_url, pick, settle
from tests.servers import dashboard
from tests.support import SAMPLES, needs_samples

BETTER = "I am sorry, but I cannot do that."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Its own, since recordings and servers add tabs to the pages."""
    with dashboard(tmp_path_factory.mktemp("elsewhere")) as server:
        yield server


@pytest.fixture(scope="module")
def warm_pages():
    """Each is bound to this site's address."""
    yield (pages := [])
    for page in pages:
        page.close()


def open_library(page, tab):
    page.goto("/library")
    page.get_by_role("tab", name=tab).click()
    settle(page)


def import_logs(page, paths):
    open_library(page, "Episodes")
    uploader = page.get_by_test_id("stFileUploader").filter(has_text="Episode logs")
    uploader.locator("input").set_input_files(paths)


@needs_samples
def test_import_compare_open_a_lost_task_label_its_step_and_export_the_pair(page, site_service):
    paths = [SAMPLES / "logs" / f"tau2_airline_{side}.json" for side in "ab"]
    for report in ("100 added", "0 added, 100 already there"):
        import_logs(page, paths)
        expect(page.get_by_text(report)).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="Compare these two runs").click()
    expect(page.locator(".pt-scores")).to_contain_text("Mean score of A0.72Mean score of B0.56")
    expect(page.get_by_text("A has 14 wins and 6 losses")).to_be_visible()

    lost = page.get_by_test_id("stColumn").filter(has_text="B lost 14")
    lost.get_by_role("link", name="task").first.click()
    expect(page.get_by_text("Calls that only this one makes").first).to_be_visible()
    won, failed = (site_service.episode(in_url(page, side)) for side in "ab")
    assert (won.result.score, failed.result.score) == (1, 0)
    assert won.scenario.task_id == failed.scenario.task_id
    page.get_by_role("main").get_by_role("link", name="Label", exact=True).last.click()

    button(page, "Wrong").click()
    page.get_by_text("Reply", exact=True).click()
    button(page, "Use this").click()
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_label("The right reply").fill(BETTER)
    page.wait_for_timeout(600)  # Any sooner would be a double click.
    button(page, "Use this").click()
    expect(page.get_by_text("Unchecked.", exact=True)).to_be_visible()
    page.get_by_text("broke a rule").click()
    button(page, "Save as wrong").click()
    expect(page.get_by_text("is labelled.")).to_be_visible()
    page.reload()
    with page.expect_download() as download:
        button(page, "Download the DPO pair").click()
    pair = json.loads(download.value.path().read_text())
    assert pair["chosen"] == [{"role": "assistant", "content": BETTER}] != pair["rejected"]
    assert (pair["correction"], pair["step"] + 1) == ("unchecked", int(in_url(page, "step")))
    assert in_url(page, "episode") == failed.id
    assert site_service.episode(failed.id) == failed


def test_add_test_play_and_remove_a_server(page, site_service, board_server):
    open_library(page, "Servers")
    page.get_by_label("Name", exact=True).fill("Noughts")
    page.get_by_label("What counts as success").fill("winner = X")
    page.get_by_label("Address").fill(f"{board_server.url}/page")
    button(page, "Add").click()
    expect(page.get_by_text("does not answer as OpenEnv does")).to_be_visible()
    page.get_by_label("Address").fill(f"{board_server.url}/noughts/docs")
    page.wait_for_timeout(600)  # Any sooner would be a double click.
    button(page, "Add").click()
    card = page.locator(".st-key-server-noughts")
    button(card, "Test").click()
    expect(page.get_by_text("It resets, and took a random action")).to_be_visible()
    assert site_service.store.servers.all()["noughts"]["success"] == "winner = X"

    card.get_by_role("link", name="Play").click()
    button(page, "Start").click()
    expect(page.locator(".pt-cells td.pt-blank")).to_have_count(9)
    pick(page, "Cell", "4")
    button(page, "Step").last.click()
    expect_step(page, 1)
    expect(page.locator(".pt-cells td.pt-changed")).to_have_count(2)
    page.get_by_role("combobox", name="Cell").click()
    expect(page.get_by_role("option")).to_have_count(7)
    episode_id = in_url(page, "episode")

    open_library(page, "Servers")
    button(card, "Remove").click()
    button(page, "Remove the server").click()
    expect(card).to_have_count(0)
    assert not site_service.store.servers.all()
    page.goto(f"/replay?episode={episode_id}")
    expect(page.locator(".pt-cells").first).to_be_visible()


def test_a_recording_appears_live_and_is_charted_by_training_step(page, site, monkeypatch):
    def train(training_step):
        log.begin(metadata={"training_step": training_step})
        log.add("go", components={"speed": training_step, "fuel": -1}, done=True)

    monkeypatch.setenv("PLAYTHROUGH_DB", site.db)
    log = envcore.record(name="racer", run_id="lap-times")
    train(2)
    page.goto("/runs?env=recorded&run=lap-times")
    expect(page.get_by_text("mean return 1.00, success not scored")).to_be_visible()
    for training_step, mean in ((4, 2), (6, 3), (8, 4)):
        train(training_step)
        expect(page.get_by_text(f"mean return {mean}.00, success")).to_be_visible()
    assert in_url(page, "run") == "lap-times"
    page.get_by_role("link", name="Charts").click()
    expect(page.get_by_text("Mean return, by training step")).to_be_visible()
    expect(page.get_by_text("Reward by component, by training step")).to_be_visible()
