import random

import pytest

from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.analysis.comparison import first_divergence, pair_runs
from envcore.evaluation.analysis.intervals import difference_interval
from envcore.evaluation.analysis.leaderboard import boards
from envcore.evaluation.runs.batch import Batch, Plan
from tests.support import ANSWER, take_steps


def tries(player, scenarios, score, rules=0):
    return [(player, scenario + 1000 * rules, score(scenario), 0, 0) for scenario in scenarios]


def ranked(board):
    return board.scenarios, [standing.player for standing in board.standings]


def test_easy_scenarios_of_its_own_lift_nobody():
    steady = tries("steady", range(10), lambda n: 0.6)
    lucky = tries("lucky", range(5, 100), lambda n: 0.5 if n < 10 else 1.0)
    best = boards([*steady, *lucky, *tries("elsewhere", range(10), lambda n: 1.0, rules=1)])[0]
    assert ranked(best) == (5, ["steady", "lucky"])
    assert best.unranked == {"elsewhere": 0}


def test_one_episode_by_a_visitor_does_not_shrink_the_agents_board():
    agents = [one for name in "ab" for one in tries(name, range(50), lambda n: 0.5)]
    found = boards([*agents, *tries("visitor", [3], lambda n: 0.9)])
    assert list(map(ranked, found)) == [(50, ["a", "b"]), (1, ["visitor", "a", "b"])]


@pytest.mark.parametrize(
    "draw", [lambda r: r.choices([1, 0, -1], [3, 6, 1])[0], lambda r: r.uniform(-0.3, 0.7)]
)
def test_the_interval_of_a_difference_holds_the_truth_about_95_times_in_100(draw):
    chance = random.Random(1)
    intervals = [difference_interval([draw(chance) for _ in range(40)]) for _ in range(600)]
    assert 0.92 < sum(low <= 0.2 <= high for low, high in intervals) / 600 < 0.98


def test_runs_are_paired_by_scenario(service):
    def run(agent, **plan):
        batch = Batch.create(service, Plan(env="email", agent=agent, task_id=1, **plan))
        batch.play(players_of(agent, service.store), 1, lambda episode: None)
        return batch.run_id

    pairing = pair_runs(
        service.store, run("noop", episodes=6), run("oracle", episodes=5, seed=2, repeats=2)
    )
    assert ([pair.seed for pair in pairing.pairs], pairing.unpaired) == ([2, 3, 4, 5], (2, 1))
    assert (len(pairing.won), pairing.lost, pairing.means[0]) == (4, [], 0)
    assert pairing.interval[0] < pairing.means[1] < pairing.interval[1]


def test_a_fork_diverges_where_it_first_acts_differently(service):
    parent = take_steps(service, service.start("email", {"seed": 1}, "agent").id, "oracle", 0)
    fork = service.step(service.fork(parent.id, 1, "Ana", "python").id, parent.steps[1].action)
    assert first_divergence(parent, service.step(fork.id, ANSWER | {"category": "spam"})) == 2
    assert first_divergence(parent, parent) is None
