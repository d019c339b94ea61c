from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import Batch, Plan


def actions_of_a_run(service, env, episodes, **plan):
    batch = Batch.create(service, Plan(env=env, agent="random", episodes=episodes, **plan))
    batch.play(players_of("random", service.store), 1, lambda episode: None)
    return [[step.action for step in service.episode(e.id).steps] for e in batch.episodes()]


def test_it_draws_anew_for_each_task_of_a_seed_and_the_same_in_every_run(service):
    played = actions_of_a_run(service, "calendar", 14)
    assert len({tuple(action["tool_name"] for action in actions) for actions in played}) > 9
    assert actions_of_a_run(service, "calendar", 14) == played


def test_it_draws_anew_for_each_split(service):
    train, test = (
        actions_of_a_run(service, "email", 1, task_id=3, options={"split": split})
        for split in ("train", "test")
    )
    assert train[0][0] != test[0][0]
