import envcore
from envcore.core.contract.environment import BUILT_IN_AGENTS
from envcore.evaluation.agents.assistant import Assistant
from envcore.store.episodes.selection import Selection
from tests.support import ANSWER

AGENTS = [*BUILT_IN_AGENTS, "learned", "llm:org/big-2", "mine.agents:triage"]


def stopped(desk, player, channel):
    started = desk.start("email", {"seed": 1, "player": player}, channel)
    return desk.stop(desk.step(started.id, ANSWER).id)


def test_a_person_who_gives_an_agents_name_is_ranked_and_exported_apart(desk, store):
    for name in AGENTS:
        stopped(desk, name, "agent")
        stopped(desk, name, "dashboard")
    apart = sorted([*AGENTS, *(f"{name} (visitor)" for name in AGENTS)])
    assert sorted(player for player, *_ in store.results.tries(Selection())) == apart
    assert sorted(envcore.frames().episodes.player) == apart


def test_so_is_one_who_takes_over(desk):
    fork = desk.fork(stopped(desk, "oracle", "agent").id, 0, "oracle", "dashboard")
    assert fork.header.player == "oracle (visitor)"


def test_other_people_and_all_programs_keep_their_names(desk):
    for name in ("Ana", "Team 2: Bo", "oracle (visitor)"):
        assert stopped(desk, name, "dashboard").header.player == name
    assert stopped(desk, "random", "http").header.player == "random"


def test_a_visitor_is_assisted_by_the_agent_whose_name_they_took(desk):
    episode_id = desk.start("email", {"player": "heuristic"}, "dashboard").id
    helper = Assistant(desk, episode_id)
    helper.begin("step", "heuristic", 0)
    helper.wait(30)
    assert desk.episode(episode_id).assisted
