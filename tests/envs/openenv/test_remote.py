import json
import random

import pytest

import envcore
from envcore import ConflictError, PlaythroughError
from envcore.annotation import projects
from envcore.annotation.corrections import Correction
from envcore.annotation.queue import Queue
from envcore.core.tools import tool_call
from envcore.envs.openenv.discovery import discover
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.formats.logs.episode_file import export_episodes
from envcore.runtime.access import Caller
from envcore.runtime.service import EpisodeService
from envcore.store.annotation.projects import Settings
from tests.scripted_model import says
from tests.servers import SlowProxy, free_port

GUESS = "openenv:guess"
SECRET = random.Random(7).randint(1, 20)
WRONG, RIGHT = {"number": SECRET - 1}, {"number": SECRET}


@pytest.fixture(autouse=True)
def added(store, service, stock_server):
    for name in ("guess", "moody", "counter"):
        store.servers.put(name, discover(f"{stock_server.url}/{name}/"))
    yield
    for episode_id in store.listings.ids():
        service.stop(episode_id)


def played(service, *actions, env=GUESS):
    episode = service.start(env, {"seed": 7}, "python")
    for action in actions:
        episode = service.step(episode.id, action)
    return episode


def test_steps_are_stored_with_the_servers_components_verified_and_forked(service, stock_server):
    episode = played(service, {"number": 99}, WRONG, RIGHT)
    refused, missed, won = episode.steps
    assert (refused.reward, "number" in refused.findings[0].reason) == (None, True)
    assert missed.observation == {"hint": "Higher.", "tries": 1}
    assert [(part.name, part.value) for part in won.components] == [("guess", -0.1), ("found", 1)]
    assert (episode.status, episode.result.score, episode.total_reward) == ("finished", 1, 0.8)
    assert service.verify(episode.id).outcome == "verified"
    fork = service.step(service.fork(episode.id, 2, "Ana", "python").id, WRONG)
    assert fork.steps[-1].observation["tries"] == 2
    assert stock_server.url not in "".join(export_episodes(service.store, [episode.id]))


def test_a_viewer_who_may_not_use_the_server_is_told_so_and_of_no_divergence(service):
    verdict = service.acting_for(Caller("Vi", "viewer")).verify(played(service, RIGHT).id)
    assert (verdict.outcome, verdict.message[:14]) == ("skipped", "Viewers cannot")


def test_a_server_that_is_not_deterministic_is_called_so(service):
    episode = service.stop(played(service, WRONG, env="openenv:moody").id)
    assert (episode.steps[0].reward, episode.total_reward) == (None, None)
    verdict = service.verify(episode.id)
    assert (verdict.outcome, verdict.step) == ("diverged", 1)
    with pytest.raises(ConflictError, match="not deterministic"):
        service.fork(episode.id, 1, "Ana", "python")
    assert played(service, env="openenv:moody").is_open


def test_a_dropped_connection_interrupts_and_never_goes_on_blank(service, store, stock_server):
    with SlowProxy(stock_server.port, 0) as proxy:
        store.servers.put("guess", discover(f"{proxy.url}/guess"))
        episode = played(service, WRONG)
        proxy.drop_connections()
        with pytest.raises(ConflictError, match="connection to guess was lost"):
            service.step(episode.id, RIGHT)
        stored = store.episodes.get(episode.id)
        assert (stored.status, len(stored.steps), stored.result.score) == ("interrupted", 1, None)

        episode = played(service, WRONG)
        with pytest.raises(ConflictError, match="was lost"):
            EpisodeService(store).step(episode.id, RIGHT)
        assert service.episode(episode.id).status == "interrupted"


def test_a_busy_or_absent_server_is_named_and_is_no_divergence(service, store):
    ended = played(service, RIGHT)
    played(service)
    with pytest.raises(PlaythroughError, match="no free session"):
        played(service)
    store.servers.put(
        "guess", store.servers.get("guess") | {"url": f"http://127.0.0.1:{free_port()}"}
    )
    verdict = service.verify(ended.id)
    assert (verdict.outcome, "does not answer" in verdict.message) == ("skipped", True)
    store.servers.remove("guess")
    assert "no server 'guess'" in service.verify(ended.id).message


def test_a_server_of_tools_is_played_by_its_tool_list(service):
    add = tool_call("add", {"amount": 2})
    episode = service.stop(
        played(service, add, add, tool_call("nothing", {}), env="openenv:counter").id
    )
    assert [tool["name"] for tool in episode.scenario.brief["tools"]] == ["add"]
    assert episode.steps[1].observation["result"]["data"] == 4
    assert episode.steps[2].has_mistake


def test_the_commands_add_a_server_and_let_agents_play_it(playthrough, stock_server, service):
    assert (
        "openenv:mine" in playthrough("server", "add", "Mine", f"{stock_server.url}/guess").stdout
    )
    assert f"mine  {stock_server.url}/guess" in playthrough("server", "list").stdout
    assert (
        "does not answer as OpenEnv" in playthrough("server", "add", "a", stock_server.url).stderr
    )
    assert "credentials" in playthrough("server", "add", "a", "http://me:pw@127.0.0.1:1").stderr
    play = ("eval", "--env", "openenv:mine", "--episodes", "3", "--json", "--agent")
    assert json.loads(playthrough(*play, "random").stdout)["success_rate"] == 1
    assert "no oracle agent" in playthrough(*play, "oracle").stderr


def test_python_passes_the_servers_own_options_and_a_model_gets_its_schema(service, model):
    env = envcore.make(GUESS)
    env.reset()
    assert env.reset(highest=5).observation["hint"] == "Guess my number, up to 5."
    env.stop()
    model.script.append(says(None, ("step", RIGHT)))
    episode = play_on(service, played(service).id, players_of("llm:scripted", service.store)(0))
    assert (episode.steps[0].action, episode.result.success) == (RIGHT, True)
    assert list(model.requests[0]["tools"][0]["function"]["parameters"]["properties"]) == [
        "number",
        "mood",
        "note",
    ]


def test_its_steps_are_labelled_with_a_correction_that_is_run(service, store):
    source = service.stop(played(service, WRONG, WRONG).id)
    queue = Queue(
        store, projects.of_steps(store, "p", GUESS, [source.id], Settings(overlap=1), limit=9)
    )
    key = f"{source.id}/1"
    work = Correction(service, queue, queue.items([key])[key], "Ana")
    assert work.trial({"number": 0})[1]
    work.mark_wrong("other", RIGHT)
    fork = service.episode(queue.items([key])[key].labels["Ana"].episode_id)
    assert fork.steps[-1].observation == {"hint": "Right!", "tries": 2}
