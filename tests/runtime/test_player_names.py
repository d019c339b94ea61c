import envcore
from envcore.core.contract.environment import BUILT_IN_AGENTS
from envcore.evaluation.agents.assistant import Assistant
from envcore.store.episodes.selection import Selection
from tests.support import ANSWER

AGENTS = [*BUILT_IN_AGENTS, "learned", "llm:org/big-2", "mine.agents:triage"]


def stopped(service, player, channel):
    started = service.start("email", {"seed": 1, "player": player}, channel)
    return service.stop(service.step(started.id, ANSWER).id)


def test_a_person_who_gives_an_agents_name_is_ranked_and_exported_apart(service, store):
    for name in AGENTS:
        stopped(service, name, "agent")
        stopped(service, name, "dashboard")
    apart = sorted([*AGENTS, *(f"{name} (visitor)" for name in AGENTS)])
    assert sorted(player for player, *_ in store.results.tries(Selection())) == apart
    assert sorted(envcore.frames().episodes.player) == apart


def test_so_is_one_who_takes_over(service):
    fork = service.fork(stopped(service, "oracle", "agent").id, 0, "oracle", "dashboard")
    assert fork.header.player == "oracle (visitor)"


def test_other_people_and_all_programs_keep_their_names(service):
    for name in ("Ana", "Team 2: Bo", "oracle (visitor)"):
        assert stopped(service, name, "dashboard").header.player == name
    assert stopped(service, "random", "http").header.player == "random"


def test_a_visitor_is_assisted_by_the_agent_whose_name_they_took(service):
    episode_id = service.start("email", {"player": "heuristic"}, "dashboard").id
    helper = Assistant(service, episode_id)
    helper.begin("step", "heuristic", 0)
    helper.wait(30)
    assert service.episode(episode_id).assisted
