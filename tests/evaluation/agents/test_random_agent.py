from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import Batch, Plan


def actions_of_a_run(desk, env, episodes, **plan):
    batch = Batch.create(desk, Plan(env=env, agent="random", episodes=episodes, **plan))
    batch.play(players_of("random", desk.store), 1, lambda episode: None)
    return [[step.action for step in desk.episode(e.id).steps] for e in batch.episodes()]


def test_it_draws_anew_for_each_task_of_a_seed_and_the_same_in_every_run(desk):
    played = actions_of_a_run(desk, "calendar", 14)
    assert len({tuple(action["tool_name"] for action in actions) for actions in played}) > 9
    assert actions_of_a_run(desk, "calendar", 14) == played


def test_it_draws_anew_for_each_split(desk):
    train, test = (
        actions_of_a_run(desk, "email", 1, task_id=3, options={"split": split})
        for split in ("train", "test")
    )
    assert train[0][0] != test[0][0]
