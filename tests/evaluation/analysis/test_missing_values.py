"""What was not measured is left out of every figure, and never counted as zero."""

import pytest

from envcore import registry
from envcore.core.episode import Score
from envcore.evaluation.analysis.leaderboard import boards
from envcore.evaluation.analysis.run_summary import summarise
from envcore.evaluation.analysis.what_if import reprice
from envcore.evaluation.runs.reference_scores import reference_scores
from envcore.store.episodes.runs import RunEpisode
from envcore.store.episodes.selection import Selection
from tests.support import take_steps, without_gold


def test_a_runs_success_rate_is_over_the_episodes_that_say_whether_they_succeeded():
    def episode(seed, score, success):
        return RunEpisode("", "task", seed, "finished", score, success, None)

    only_scored = summarise([episode(1, 0.5, None), episode(2, 0.7, None)])
    assert (only_scored.scored, only_scored.success_rate, only_scored.pass_k) == (2, None, {})
    mixed = summarise([episode(1, 0.5, None), episode(2, 1.0, True), episode(3, None, True)])
    assert (mixed.scored, mixed.mean_score, mixed.success_rate) == (2, 0.75, 1.0)


def test_the_leaderboard_has_no_success_rate_where_no_episode_has_a_verdict(service, store):
    for player, verdicts in (("silent", [None, None]), ("mixed", [True, None])):
        for seed, success in enumerate(verdicts):
            started = service.start("email", {"seed": seed, "player": player}, "python")
            ending = {"status": "stopped", "result": Score(score=0.5, success=success)}
            store.episodes.add(started.model_copy(update=ending), replace=True)
    (board,) = boards(store.results.tries(Selection()))
    assert {s.player: s.success_rate for s in board.standings} == {"silent": None, "mixed": 1.0}


def test_no_constant_is_best_where_nothing_is_graded(service):
    env, scenario = registry.environment("email"), without_gold(service).scenario
    scores = reference_scores(env, env.task(scenario.task_id), [scenario], None)
    assert (scores["best_constant"], scores["constant"]) == (None, None)


def test_episodes_without_gold_lower_no_mean_return(service, store):
    graded = take_steps(service, service.start("email", {"seed": 1}, "agent").id, "oracle", 0)
    take_steps(service, without_gold(service).id, "heuristic", 0)
    service.stop(service.start("email", {}, "agent").id, "errored")
    env, rules = (
        registry.environment("email"),
        registry.environment("email").built_in_rules["classic"],
    )
    (priced,) = reprice(env, rules, store.results.to_price(Selection()))
    assert priced.new_return == pytest.approx(graded.total_reward)
    assert store.results.groups(Selection())[0].rewarded == 1
