"""The pages show no figure that was not measured, and no run as more than it is."""

import json

from playwright.sync_api import expect

from envcore.core.episode import Attribution, Score
from envcore.evaluation.agents.callables import UsersPlayer
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from envcore.ui.replay.offline import offline_page
from tests.browser.actions import button, decide, expect_step, in_url
from tests.browser.test_runs import link, run
from tests.servers import dashboard
from tests.support import ANSWER, take_steps, without_gold


def halted_run(service, agent):
    batch = Batch.create(service, Plan(env="email", agent=agent, episodes=8, task_id=1))
    batch.play(lambda repeat: UsersPlayer(agent, lambda seen: 1 / 0), 1, lambda episode: None)
    return batch.run_id


def test_a_halted_run_is_marked_everywhere_and_can_be_resumed(page, site_service):
    run_id, whole = halted_run(site_service, "heuristic"), run(site_service, "oracle", 8, task_id=1)
    page.goto("/runs")
    row = page.get_by_role("row").filter(has_text=run_id[:6])
    expect(row).to_contain_text("incomplete")
    expect(row).to_contain_text("not scored")
    link(row, "Resume").click()
    card = page.locator(f".st-key-progress-{run_id}")
    expect(card).to_contain_text("0 of 8, incomplete")
    expect(card).to_contain_text("5 errored. The latest: heuristic raised ZeroDivisionError")
    button(card, "Resume").click()
    expect(page.locator(".pt-selected")).to_contain_text("8 episodes")
    expect(button(card, "Resume")).to_be_hidden()
    expect(row).not_to_contain_text("incomplete")

    site_service.store.episodes.delete([whole.episodes()[0].id])
    page.goto(f"/compare?of=runs&run_a={whole.run_id}&run_b={run_id}")
    expect(page.get_by_text("Run A is incomplete: 7 of 8")).to_be_visible()


def test_a_run_of_the_users_own_code_is_resumed_on_the_command_line(page, site_service):
    run_id = halted_run(site_service, "mine:agent")
    page.goto("/runs?tab=new")
    card = page.locator(f".st-key-progress-{run_id}")
    expect(card).to_contain_text(f"playthrough eval --resume {run_id}")
    expect(button(card, "Resume")).to_be_hidden()


def test_what_has_no_verdict_or_no_reward_is_not_scored(page, site_service):
    started = site_service.start("email", {"player": "No verdict"}, "python")
    ending = {"status": "stopped", "result": Score(score=0.5)}
    site_service.store.episodes.add(started.model_copy(update=ending), replace=True)
    page.goto("/runs?player=No verdict")
    expect(page.get_by_role("row").filter(has_text="No verdict")).to_contain_text("not scored")

    ungraded = take_steps(site_service, without_gold(site_service).id, "heuristic", 0)
    page.goto(f"/replay?episode={ungraded.id}")
    expect(page.locator(".pt-reward")).to_contain_text("not scored")


def test_the_offline_page_leaves_a_gap_for_a_step_without_a_reward(browser, service, tmp_path):
    episode = take_steps(service, service.start("email", {"seed": 1}, "agent").id, "oracle", 0)
    steps = list(episode.steps)
    steps[2] = steps[2].model_copy(update={"reward": None, "components": ()})
    (tmp_path / "gap.html").write_text(offline_page(episode.model_copy(update={"steps": steps})))
    with browser.new_page(offline=True) as page:
        page.goto((tmp_path / "gap.html").as_uri())
        expect(page.locator(".pt-plot polyline")).to_have_count(2)


def test_a_steps_json_has_the_number_that_the_page_gives_it(page, site_service):
    episode = site_service.step(site_service.start("email", {}, "python").id, ANSWER)
    page.goto(f"/replay?episode={episode.id}")
    expect_step(page, 1)
    raw = json.loads(page.locator(".pt-raw pre").text_content())
    assert (raw.get("step"), "index" in raw) == (1, False)


def test_a_visitor_named_oracle_has_a_row_of_their_own(page):
    page.goto("/")
    page.get_by_placeholder("Your name").fill("oracle")
    button(page, "You against the agent").click()
    expect(button(page, "Decide")).to_be_visible()
    decide(page, ANSWER)
    expect_step(page, 1)
    button(page, "Stop").click()
    button(page, "End it here").click()
    board = page.locator("table", has=page.get_by_text("Success"))
    expect(board.get_by_role("link").first).to_have_text("oracle")
    expect(page.locator(".pt-side").first).to_contain_text("oracle (visitor)")
    theirs = in_url(page, "a")
    link(board, "oracle (visitor)").click()
    expect(page.locator(".pt-selected")).to_contain_text("1 episode")
    expect(page.locator(f"a[href*='{theirs}']")).to_be_visible()


def test_the_library_says_how_pairs_arise_until_there_is_one(page, tmp_path):
    with dashboard(tmp_path) as server:
        page.goto(f"{server.url}/library?tab=Episodes")
        expect(page.get_by_text("There are no DPO pairs")).to_be_visible()
        expect(button(page, "DPO pairs")).to_be_disabled()
        service = EpisodeService(Store(server.db))
        by = Attribution(proposed_action=ANSWER | {"category": "spam"}, proposed_by="heuristic")
        service.step(service.start("email", {}, "dashboard").id, ANSWER, by=by)
        page.reload()
        with page.expect_download() as download:
            button(page, "DPO pairs").click()
        assert json.loads(download.value.path().read_text())["step"] == 0
