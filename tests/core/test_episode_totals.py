"""The totals that an episode hands on are those that counting all its steps gives."""

from hypothesis import given
from hypothesis import strategies as st

from envcore import registry
from envcore.core.episode import BY_PLAYER, Attribution
from envcore.evaluation.agents.autoplay import dry_run

ENV = registry.environment("email")
TASK = ENV.task(ENV.default_task)
PLAYED = dry_run("oracle", ENV.scenario(TASK, 0, ENV.options(), None), ENV.rules(TASK))
ACTORS = st.sampled_from([BY_PLAYER, Attribution(), Attribution(actor="helper")])


@given(st.lists(st.tuples(st.sampled_from([None, 0.0, 0.5, -2.0]), ACTORS)), st.integers(0, 3))
def test_totals_step_by_step(moves, fork_step):
    header = PLAYED.header.model_copy(update={"fork_step": fork_step})
    episode = PLAYED.model_copy(update={"steps": (), "header": header})
    for count, (reward, by) in enumerate(moves, start=1):
        step = PLAYED.steps[0].model_copy(update={"reward": reward, "by": by})
        episode = episode.followed_by(step)
        rewards = [reward for reward, _ in moves[:count] if reward is not None]
        assert episode.total_reward == (sum(rewards) if rewards else None)
        assert episode.assisted == any(by.actor for _, by in moves[fork_step:count])
    emptied = episode.model_copy(update={"steps": ()})
    assert (emptied.total_reward, emptied.assisted) == (None, False)
