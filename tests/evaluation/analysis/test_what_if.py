import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import envcore
from envcore import ConflictError, InvalidInputError, registry
from envcore.core.engine import Engine
from envcore.envs.calendar.actions import call
from envcore.evaluation.analysis.what_if import Repriced, disagreements, moves, reprice
from envcore.runtime.grader import grade
from envcore.store.episodes.selection import Selection
from tests.support import ANSWER, take_steps

every_env = pytest.mark.parametrize("env", registry.environments(), ids=lambda env: env.name)


def play_all(service, env):
    if not service.store.listings.count():
        for index in range(4 if len(env.graded_tasks) < 9 else 7):
            for agent, options in (("random", {}), ("heuristic", {}), ("oracle", {"sparse": True})):
                started = service.start(env.name, env.task_and_seed(index) | options, "agent")
                take_steps(service, started.id, agent, 0)
    return {key: service.episode(key) for key in service.store.listings.ids()}


def played_again(env, episode, rules):
    engine = Engine(
        env, episode.scenario, rules.model_copy(update={"sparse": episode.rules.sparse})
    )
    for step in episode.steps:
        if engine.episode.is_open:
            engine.step(step.action)
    if engine.episode.is_open:
        engine.stop()
    return engine.episode


def figures(episode):
    return (
        episode.total_reward or 0,
        episode.result.score,
        episode.result.success,
        len(episode.steps),
    )


@every_env
def test_unchanged_rules_give_exactly_what_is_stored(service, env):
    episodes, compared = play_all(service, env), 0
    for name, rules in env.built_in_rules.items():
        for one in reprice(env, rules, service.store.results.to_price(Selection(rules=name))):
            assert (one.new_return, one.score, one.success, one.steps) == figures(episodes[one.id])
            assert (one.new_return, one.score) == (one.old_return, one.old_score)
            compared += 1
    assert compared == len(episodes)


@every_env
@settings(max_examples=4)
@given(data=st.data())
def test_changed_rules_give_what_playing_again_under_them_does(service, env, data):
    episodes, number = play_all(service, env), st.integers(-200, 200).map(lambda n: n / 100)
    base = data.draw(st.sampled_from(list(env.built_in_rules.values())))
    changes = {
        "prices": tuple(p.model_copy(update={"value": data.draw(number)}) for p in base.prices),
        "weights": {t: {f: data.draw(number) for f in w} for t, w in base.weights.items()},
        "clamp": data.draw(st.sampled_from([(-0.5, 0.3), None])),
    }
    rules = base.model_copy(update=changes)
    for one in reprice(env, rules, service.store.results.to_price(Selection())):
        expected = figures(played_again(env, episodes[one.id], rules))
        assert (one.new_return, one.score, one.success, one.steps) == expected
        assert service.store.episodes.get(one.id).total_reward == episodes[one.id].total_reward


def test_it_exposes_the_classic_calendar_rules_paying_for_endless_reads(service):
    env = registry.environment("calendar")
    take_steps(
        service, service.start("calendar", {"seed": 1, "player": "o"}, "agent").id, "oracle", 0
    )
    reader = service.start("calendar", {"seed": 1, "player": "reader"}, "agent")
    while reader.is_open:
        reader = service.step(reader.id, call("list_events", calendarId="primary"))
    outcome, classic = (
        reprice(
            env,
            registry.environment("calendar").built_in_rules[name],
            service.store.results.to_price(Selection()),
        )
        for name in ("outcome", "classic")
    )
    assert disagreements(outcome) == ([], [])
    assert not any(one.paid_for_nothing for one in outcome)
    assert [[one.player for one in listed] for listed in disagreements(classic)] == [
        ["reader"],
        ["o"],
    ]
    assert classic[1].paid_for_nothing == len(reader.steps) - 1
    assert [(move.player, move.places) for move in moves(classic)] == [
        ("reader", (2, 1)),
        ("o", (1, 2)),
    ]


def test_saved_rules_are_taken_by_reset_and_the_grader_and_never_change(store):
    classic = registry.environment("email").built_in_rules["classic"]
    store.saved_rules.add("email", " No Clamp ", classic.model_copy(update={"clamp": None}))
    env = envcore.make("email")
    env.reset(seed=1, rules="no clamp")
    assert env.step(ANSWER).reward < 0
    request = {"email_data": ANSWER, "action": ANSWER | {"category": "spam"}, "rules": "no clamp"}
    parts = grade(registry.environment("email"), request, store)["details"]["components"]
    assert "clamp" not in [part["name"] for part in parts]
    for name in ("no clamp", "Classic"):
        with pytest.raises(ConflictError, match="another name"):
            store.saved_rules.add("email", name, classic)
    with pytest.raises(InvalidInputError, match="no clamp"):
        env.reset(rules="other")


def test_returns_are_compared_only_on_the_same_data():
    def episode(collection, earned, success):
        return Repriced("", "", "1", collection, None, 0.0, None, earned, success, 3, 0.0)

    failure = episode(None, 1.9, False)
    assert disagreements([episode("short", 1.8, True), failure]) == ([], [])
    assert disagreements([episode(None, 1.8, True), failure])[0] == [failure]


def test_an_errored_episode_counts_in_no_mean(service):
    take_steps(service, service.start("email", {}, "agent").id, "oracle", 0)
    service.stop(service.start("email", {}, "agent").id, "errored")
    (group,) = service.store.results.groups(Selection())
    assert (group.episodes, group.scored, group.mean_steps) == (2, 1, 5)
