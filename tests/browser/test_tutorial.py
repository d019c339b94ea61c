"""The tutorial as it is written, in a virtual environment of its own, and then every way in."""

import json
import re

import pytest
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect

from envcore.store.store import Store
from tests.browser.actions import button, expect_step, in_url, pick
from tests.plugins import VirtualEnvironment
from tests.server.test_protocols import play_over_mcp
from tests.servers import Server
from tests.support import ROOT

TUTORIAL = (ROOT / "docs" / "environments.md").read_text(encoding="utf-8")
PEGS = ("first", "second", "third")


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    venv = VirtualEnvironment(folder / "venv")
    server = Server(folder, (folder / "venv" / "bin" / "playthrough", "--port"))
    game = folder / re.search(r"`(codes/\S+\.py)`", TUTORIAL)[1]
    said, sizes = "", []
    for language, text in re.findall(r"```(sh|py)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "sh":
            said += venv.run(text, folder, PLAYTHROUGH_DB=server.db)
        else:
            sizes.append(sum(map(bool, map(str.strip, game.read_text().splitlines()))))
            game.write_text(f"{game.read_text()}\n{text}")
    assert said.count("No fault was found in codes.") == 2
    assert sizes[0] <= 60
    with server:
        yield venv, server
    assert "Traceback" not in server.log.read_text()


def answer(server, episode_id):
    code = Store(server.db).episodes.get(episode_id).scenario.hidden["code"]
    return dict(zip(PEGS, code, strict=True))


def guess(page, colours):
    for peg, colour in colours.items():
        pick(page, peg, colour)
    page.get_by_role("button", name="Step", exact=True).click()


def test_it_ends_at_a_leaderboard_and_a_chart(workshop, page):
    _, server = workshop
    overview, charts = re.findall(r"8501(/runs\S+)>", TUTORIAL)
    page.goto(server.url + overview)
    expect(page.get_by_role("row", name=re.compile("^1 heuristic 1.00"))).to_be_visible()
    page.goto(server.url + charts)
    expect(page.locator(".js-plotly-plot", has_text="ignored a clue").first).to_be_visible()


def test_the_packages_own_tests_pass_and_its_oracle_scores_1(workshop, tmp_path):
    venv, server = workshop
    assert "2 passed" in venv.run("pytest -q", server.folder / "codes")
    summary = venv.run("playthrough eval --env codes --agent oracle --episodes 9 --json", tmp_path)
    assert json.loads(summary)["mean_score"] == 1
    assert json.loads(venv.run("playthrough verify --json", tmp_path))["verified"] == 9


def test_a_person_plays_replays_and_forks_it(workshop, page):
    _, server = workshop
    page.goto(f"{server.url}/play?env=codes")
    page.get_by_role("spinbutton", name="Seed").fill("1")
    button(page, "Start").click()
    expect(page.get_by_text("Find a hidden code of three colours")).to_be_visible()
    page.get_by_role("button", name="Step", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Fill in first, second, third.")
    code = answer(server, in_url(page, "episode"))
    guess(page, dict.fromkeys(PEGS, "red"))
    expect_step(page, 1)
    expect(page.locator(".pt-reasons")).to_contain_text("wrong guess")
    page.reload()
    expect(page.locator(".pt-observed")).to_contain_text("In place")
    guess(page, code)
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")

    button(page, "Replay it").click()
    button(page, "Verify").click()
    expect(page.get_by_text("Verified.")).to_be_visible()
    expect(page.get_by_role("button", name="Take over from here")).to_be_enabled()
    page.keyboard.press("t")
    guess(page, code)
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")
    fork = Store(server.db).episodes.get(in_url(page, "episode"))
    assert (fork.header.fork_step, fork.total_reward) == (0, 1)


def test_stock_openenv_and_mcp_clients_play_it(workshop):
    from concurrent.futures import ThreadPoolExecutor

    from openenv.core.generic_client import GenericEnvClient

    _, server = workshop
    url = f"{server.url}/envs/codes"

    def over_openenv():
        with GenericEnvClient(base_url=url).sync() as client:
            assert client.reset(seed=5, episode_id="stock").observation == {"clues": []}
            return client.step(answer(server, "stock"))

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(over_openenv).result()
    assert (result.reward, result.done) == (1, True)
    calls = [("guess", answer(server, "stock"))]
    (reply,) = play_over_mcp(streamable_http_client(f"{url}/mcp?seed=5"), calls)
    assert reply["info"]["score"] == 1
