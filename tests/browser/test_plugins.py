from playwright.sync_api import expect

from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import button, settle
from tests.plugins import CODEBREAKER, install, uninstall
from tests.servers import dashboard

RED = {"first": "red", "second": "red", "third": "red"}
PAGES = ("", "play", "replay", "runs", "compare", "label", "review", "library")


def test_pages_name_a_broken_plug_in_and_open_the_episodes_of_a_removed_one(
    plugins, page, tmp_path
):
    install(plugins, "gone")
    install(plugins, "broken", "import no_such_module\n" + CODEBREAKER)
    server = dashboard(tmp_path)
    service = EpisodeService(Store(server.db))
    runs = []
    for agent in ("random", "oracle"):
        runs.append(Batch.create(service, Plan(env="gone", agent=agent, episodes=3)))
        runs[-1].play(players_of(agent, service.store, env="gone"), 1, lambda episode: None)
    ended = next(iter(runs[0].episodes()))
    unfinished = service.step(service.start("gone", {"seed": 1}, "dashboard").id, RED)
    uninstall(plugins, "gone")

    with server:
        for path, text in (
            ("", "No module named 'no_such_module'"),
            (f"replay?episode={ended.id}", "guess"),
            (f"replay?episode={unfinished.id}", "guess"),
            (f"play?episode={unfinished.id}", "is not installed"),
            (f"play?episode={ended.id}", "Open it in Replay"),
            ("runs?env=gone", "oracle"),
            ("runs?env=gone&tab=what-if", "needs gone to be installed"),
        ):
            page.goto(f"{server.url}/{path}")
            expect(page.locator(".stMain")).to_contain_text(text)
        for path in PAGES:
            page.goto(f"{server.url}/{path}")
            expect(page.locator(".stMain .stElementContainer").first).to_be_attached()
            settle(page)
        page.goto(f"{server.url}/play?env=email")
        button(page, "Start").click()
        expect(button(page, "Decide")).to_be_visible()
    assert "Traceback" not in server.log.read_text()
