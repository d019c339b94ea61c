import pytest

from envcore.evaluation.analysis.intervals import mean_interval
from envcore.evaluation.analysis.run_summary import summarise
from envcore.store.episodes.runs import RunEpisode


@pytest.mark.parametrize(
    ("scores", "interval"),
    [
        ([1] * 8 + [0] * 2, (0.490, 0.943)),
        ([1] * 20, (0.839, 1.0)),
        # The standard deviation is 0.1054, and Student's t for 9 degrees of freedom is 2.262.
        ([0.4, 0.6] * 5, (0.4246, 0.5754)),
        ([0.45, 0.5, 0.55], (0.3758, 0.6242)),
    ],
)
def test_intervals_match_the_textbook(scores, interval):
    assert mean_interval(scores) == pytest.approx(interval, abs=0.001)


def test_pass_k_is_the_chance_that_k_tries_all_succeed_and_errors_do_not_count():
    tries = {1: [1, 1, 1], 2: [1, 1, 0], 3: [0, 0, 0]}
    episodes = [
        RunEpisode("", "task", seed, "finished", float(won), bool(won), None)
        for seed, results in tries.items()
        for won in results
    ]
    summary = summarise([*episodes, RunEpisode("", "task", 4, "errored", None, None, "Down")])
    assert summary.pass_k == pytest.approx({1: 5 / 9, 2: 4 / 9, 3: 1 / 3})
    assert (summary.episodes, summary.scored, summary.errored) == (10, 9, 1)
    assert summary.mean_score == pytest.approx(5 / 9)
