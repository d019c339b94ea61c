import pytest

from envcore import ConflictError, InvalidInputError, registry
from envcore.core import rerun
from envcore.core.engine import Engine
from envcore.core.episode import Episode, Header
from envcore.core.world import World
from tests.support import ANSWER, gold_for

env = registry.environment("email")


def new_engine(**changes):
    task = env.task(3)
    scenario = env.scenario(task, 7, env.options(), None).model_copy(update=changes)
    return Engine(env, scenario, env.rules(task))


@pytest.fixture
def episode():
    engine = new_engine()
    while engine.episode.is_open:
        engine.step(gold_for(engine.observation))
    return engine.episode


def verdict_after(episode, doctor):
    log = episode.model_dump(mode="json")
    doctor(log)
    return rerun.verify(env, Episode.model_validate(log))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("reward", 0.123),
        ("action", {**ANSWER, "department": "ignore", "action": "escalate"}),
        ("action", {"category": "junk"}),
        ("observation", {}),
        ("components", []),
        ("findings", []),
        ("digest", "0" * 32),
        ("changes", {}),
        ("done", True),
    ],
)
def test_verify_names_the_first_doctored_step(episode, field, value):
    def doctor(log):
        log["steps"][2][field] = log["steps"][3][field] = value

    verdict = verdict_after(episode, doctor)
    assert (verdict.outcome, verdict.step) == ("diverged", 3)
    assert verdict.message.startswith("Step 3")


@pytest.mark.parametrize(
    ("doctor", "step"),
    [
        (lambda log: log["result"].update(score=1.0), 5),
        (lambda log: log["steps"].pop(), 5),
        (lambda log: log["steps"].pop(1), 2),
        (lambda log: log["first_observation"].update(remaining_emails=9), 0),
        (lambda log: log["scenario"].update(brief={}), 0),
        (lambda log: log["rules"].update(prices=[]), 1),
    ],
)
def test_verify_notices_a_doctored_start_or_ending(episode, doctor, step):
    verdict = verdict_after(episode, doctor)
    assert (verdict.outcome, verdict.step) == ("diverged", step)


def test_a_fork_cannot_start_after_the_end(episode):
    with pytest.raises(ConflictError):
        rerun.fork(env, episode, 5, Header())
    with pytest.raises(InvalidInputError):
        rerun.fork(env, episode, 6, Header())


def test_a_rescore_stops_early_where_the_rules_say_so(episode):
    strict = episode.rules.model_copy(update={"ends_episode": ("decided",)})
    rescored = rerun.rescore(env, episode, strict)
    assert [step.done for step in rescored.steps] == [True]
    assert rescored.result.score == pytest.approx(0.95 / 5)
    assert len(rerun.rescore(env, rescored, episode.rules).steps) == 1


def test_a_step_that_cannot_be_recorded_does_not_happen():
    engine = new_engine()
    before = engine.episode, engine.world.snapshot(), engine.world.digest

    def full_disk(episode):
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        engine.step(ANSWER, record=full_disk)
    assert (engine.episode, engine.world.snapshot(), engine.world.digest) == before


def test_a_long_log_has_snapshots_that_agree_with_its_changes():
    engine = new_engine(step_limit=300)
    for _ in range(205):
        engine.step({"use_tool": "lookup_order"})
    steps = engine.episode.steps
    assert [step.index for step in steps if step.snapshot] == [99, 199]
    for count in (99, 100, 101, 205):
        assert World(engine.episode.world_after(count)).digest == steps[count - 1].digest
