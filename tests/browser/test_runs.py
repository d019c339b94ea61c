import json

import pytest
from playwright.sync_api import expect

from envcore import registry
from envcore.core.contract.failures import failures_of
from envcore.envs.email.failure_kinds import FAILURE_KINDS
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.store.episodes.selection import Selection
from tests.browser.actions import button, decide, expect_step, in_url, pick, settle
from tests.browser.test_library import HOSTILE
from tests.support import ANSWER, take_steps


def run(service, agent, episodes, **plan):
    batch = Batch.create(service, Plan(env="email", agent=agent, episodes=episodes, **plan))
    batch.play(players_of(agent, service.store), 1, lambda episode: None)
    return batch


def link(page, name):
    return page.get_by_role("link", name=name)


def test_from_500_episodes_to_a_failing_step_in_three_clicks_then_a_what_if(page, site_service):
    batch = run(site_service, "heuristic", 500, task_id=3)
    failures = {
        e.id: failures_of(site_service.episode(e.id), FAILURE_KINDS) for e in batch.episodes()
    }
    commonest = max(FAILURE_KINDS, key=lambda k: sum(k.name in f for f in failures.values())).name
    page.goto("/runs")
    link(page, f"500 episodes ({batch.run_id[:6]})").click()
    expect(page.locator(".pt-selected")).to_contain_text("500 episodes")
    page.locator(".pt-bar-row").first.click()
    link(page, ", step ").first.click()
    expect(page.locator(".pt-details .pt-chip", has_text=commonest)).to_be_visible()
    expect_step(page, failures[in_url(page, "episode")][commonest] + 1)

    page.go_back()
    pick(page, "Failure kind", "Any")
    link(page, "Reward what-if").click()
    (stored,) = site_service.store.results.groups(Selection(run_id=batch.run_id))
    score = page.locator(".pt-what-if td").last
    expect(score).to_have_text(f"{stored.mean_score:.3f}")
    page.get_by_role("spinbutton", name="department").fill("0")
    page.keyboard.press("Enter")
    expect(score).to_contain_text(f"{stored.mean_score:.3f} → ")
    changed = score.inner_text()
    assert float(changed.split("→")[1]) < stored.mean_score - 0.05
    page.reload()
    expect(score).to_have_text(changed)
    page.get_by_label("Keep these rules as").fill("no department")
    button(page, "Save").click()
    expect(page.get_by_text("Saved. Choose them")).to_be_in_viewport()
    started = site_service.start("email", {"rules": "no department"}, "python")
    assert started.rules.weights["3"]["department"] == 0

    link(page, "Charts").click()
    bar = page.locator(".pt-linked .bars .point").first
    expect(bar).to_be_visible()
    bar.click(force=True)
    expect(link(page, "component: ")).to_be_visible()
    page.go_back()
    page.locator("a.pt-heat.pt-bad").first.click()
    expect(link(page, "action: gold archive, answered")).to_be_visible()


def test_start_cancel_search_tag_compare_and_delete(page, site_service):
    page.goto("/runs?tab=new")
    pick(page, "Agent", "random")
    page.get_by_role("spinbutton", name="Scenarios").fill("90000")
    button(page, "Start the run").click()
    expect(page.get_by_text(", playing.")).not_to_contain_text("0 of 90,000, playing.", timeout=9e3)
    button(page, "Cancel").click()
    expect(button(page, "Resume")).to_be_visible()
    cancelled = next(iter(site_service.store.runs.outlines()))

    better = run(site_service, "oracle", 3)
    page.goto(f"/compare?of=runs&run_a={cancelled}&run_b={better.run_id}")
    expect(page.get_by_text("Paired on 3 scenarios")).to_be_visible()
    link(page, "hard, seed 0").click()
    expect(page.locator(".pt-divergence")).to_contain_text("Step 1")

    email = site_service.episode(in_url(page, "b")).scenario.brief["emails"][3]
    page.goto(f"/runs?run={better.run_id}")
    page.get_by_placeholder("Search the text").fill(email["email_text"][:30].upper().split("\n")[0])
    page.keyboard.press("Enter")
    expect(link(page, "hard, step 4")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(f"/runs?run={better.run_id}")
    page.go_forward()
    expect(link(page, "hard, step 4")).to_be_visible()
    link(page, "Clear filters").click()
    expect(link(page, "Clear filters")).to_be_hidden()
    settle(page)
    pick(page, "Run", f"oracle, 3 episodes ({better.run_id[:6]})")
    expect(page.locator(".pt-selected")).to_contain_text("3 episodes")
    settle(page)
    button(page, "Tag").last.click()
    page.get_by_role("textbox", name="Tag").fill("**keep**")
    button(page, "Tag 3 episodes").click()
    expect(page.locator(".pt-table .pt-chip", has_text="**keep**")).to_have_count(3)
    page.keyboard.press("Escape")
    button(page, "Delete").click()
    button(page, "Delete 3 episodes").click()
    expect(page.get_by_text("No ended episode matches")).to_be_visible()
    assert better.episodes() == []


def test_imported_runs_have_names_and_other_rules_give_no_verdict(page, site_service, service):
    saved = (
        registry.environment("email").built_in_rules["classic"].model_copy(update={"prices": ()})
    )
    service.store.saved_rules.add("email", "stingy", saved)
    runs = [run(service, "oracle", 3, options={"rules": name}) for name in ("stingy", "classic")]
    for episode_id in service.store.listings.ids():
        site_service.store.episodes.add(service.episode(episode_id))
    page.goto(f"/compare?of=runs&run_a={runs[0].run_id}&run_b={runs[1].run_id}")
    expect(page.get_by_text("A is scored by the stingy rules and B by classic")).to_be_visible()
    expect(page.get_by_text("B won 3")).to_be_visible()
    page.goto("/runs")
    pick(page, "Rules", "stingy")
    expect(page.locator(".pt-selected")).to_contain_text("3 episodes")
    expect(link(page, "stingy rules, 3 episodes")).to_be_visible()


@pytest.mark.parametrize("env", ["email", "calendar"])
def test_the_exported_page_replays_with_no_server(browser, service, playthrough, tmp_path, env):
    started = service.start(env, {"seed": 1, "player": "</script>" + HOSTILE}, "agent")
    episode = take_steps(service, started.id, "oracle", 0)
    playthrough("export", "episodes", episode.id, "--format", "html", "-o", "replay.html")
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.url.endswith("replay.html") or faults.append(request)
    )
    page.goto((tmp_path / "replay.html").as_uri())
    expect_step(page, 1)
    expect(page.locator(".pt-mail, .pt-week-body")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect_step(page, 2)
    expect(page.locator(".pt-plot rect").first).to_be_visible()
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    page.close()
    assert faults == []


def test_you_against_the_agent_ends_on_compare_and_can_be_presented(page):
    page.goto("/")
    page.get_by_placeholder("Your name").fill("Visitor")
    button(page, "You against the agent").click()
    expect(button(page, "Decide")).to_be_visible()
    for step in range(1, 6):
        decide(page, ANSWER)
        if step < 5:
            expect_step(page, step)
    board = page.locator("table", has=page.get_by_text("Success"))
    expect(board.get_by_role("link").first).to_have_text("oracle")
    expect(board).to_contain_text("Visitor")
    expect(page.locator(".pt-side").last).to_contain_text("heuristic")

    page.goto(f"/replay?episode={in_url(page, 'a')}")
    button(page, "Present").click()
    expect(page.locator(".stAppHeader")).to_be_hidden()
    expect_step(page, 2)
    link(page, "Leave").click()
    button(page, "Notes").click()
    page.get_by_label("Note", exact=True).fill("A close game.")
    button(page, "Save").click()
    expect(button(page, "Notes (1)")).to_be_visible()


def test_a_foreign_log_opens_readably_and_shows_no_reward_as_zero(page, tmp_path):
    call = {"name": "book_flight", "arguments": json.dumps({"seat_class": HOSTILE})}
    messages = [
        {"role": "user", "content": "Book it"},
        {"role": "assistant", "function_call": call},
    ]
    (tmp_path / "chat.jsonl").write_text(json.dumps({"messages": messages}))
    page.goto("/library?tab=Episodes")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "chat.jsonl")
    expect(page.locator(".pt-title", has_text="Recorded elsewhere")).to_be_visible()
    expect(page.locator(".pt-exchange")).to_contain_text(f"book_flight seat_class={HOSTILE}")
    expect(page.locator(".pt-reward")).to_contain_text("no reward recorded")
    expect(button(page, "Take over")).to_be_disabled()
