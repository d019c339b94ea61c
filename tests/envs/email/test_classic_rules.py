"""The numbers here are worked out by hand from the published rules."""

import itertools

import pytest

import envcore
from envcore import registry
from envcore.envs.email.models import LABELS
from envcore.runtime.grader import grade
from tests.support import ANSWER, built_in_email, gold_for

BILLING = {"category": "billing", "priority": "high", "department": "finance", "action": "forward"}
SPAM = {"category": "spam", "priority": "low", "department": "ignore", "action": "archive"}
SIMILAR = {
    ("billing", "support"): 0.5,
    ("sales", "internal"): 0.35,
    ("support", "internal"): 0.25,
    ("billing", "internal"): 0.2,
    ("sales", "support"): 0.15,
}


def components(task_id, gold, answer):
    request = {"task_id": task_id, "email_data": {"email_text": "x", **gold}, "action": answer}
    graded = grade(registry.environment("email"), request, None)
    paid = {part["name"]: part["value"] for part in graded["details"]["components"]}
    assert graded["score"] == pytest.approx(sum(paid.values()), abs=1e-9)
    return paid


@pytest.mark.parametrize(
    ("task_id", "gold", "answer", "expected"),
    [
        (1, BILLING, BILLING, {"category": 1.0}),
        (2, BILLING, BILLING, {"category": 0.6, "priority": 0.4}),
        (3, BILLING, BILLING, {"category": 0.3, "priority": 0.2, "department": 0.3, "action": 0.2}),
        (1, BILLING, SPAM, {"wrong category": -0.2, "clamp": 0.25}),
        (1, SPAM, BILLING, {"wrong category": -0.2, "clamp": 0.25}),
        (2, BILLING, {**BILLING, "priority": "medium"}, {"category": 0.6, "urgent missed": -0.4}),
        (2, SPAM, {**SPAM, "priority": "high"}, {"category": 0.6}),
        (
            2,
            BILLING,
            SPAM,
            {
                "wrong category": -0.2,
                "urgent missed": -0.4,
                "real mail marked spam": -0.5,
                "clamp": 1.15,
            },
        ),
        (
            3,
            SPAM,
            {**SPAM, "category": "sales"},
            {
                "wrong category": -0.2,
                "priority": 0.2,
                "department": 0.3,
                "action": 0.2,
                "spam let through": -0.3,
            },
        ),
    ],
)
def test_a_first_decision(task_id, gold, answer, expected):
    assert components(task_id, gold, answer) == pytest.approx({**expected, "time": -0.05})


@pytest.mark.parametrize(("gold", "answer"), list(itertools.permutations(LABELS["category"], 2)))
def test_a_category_miss_is_similar_or_wrong(gold, answer):
    paid = components(2, {**BILLING, "category": gold}, {**BILLING, "category": answer})
    similarity = SIMILAR.get((gold, answer)) or SIMILAR.get((answer, gold))
    assert paid.get("similar category") == (similarity and pytest.approx(0.6 * similarity))
    assert paid.get("wrong category") == (None if similarity else -0.2)


def test_time_costs_more_each_step_and_the_score_is_the_mean():
    env = envcore.make("email")
    reply, rewards = env.reset(task_id=3, seed=7), []
    while not reply.done:
        reply = env.step(gold_for(reply.observation))
        rewards.append(reply.reward)
    assert rewards == [0.95, 0.9, 0.85, 0.8, 0.75]
    assert (reply.info["score"], reply.info["success"]) == (0.85, True)


def test_an_undecided_email_counts_zero():
    env = envcore.make("email")
    env.step(gold_for(env.reset(task_id=3, seed=7).observation))
    stopped = env.stop()
    assert (stopped.reward, stopped.info["score"], stopped.info["success"]) == (0, 0.19, False)


def test_a_sparse_stop_pays_the_score():
    env = envcore.make("email")
    assert env.step(gold_for(env.reset(seed=7, sparse=True).observation)).reward == 0
    assert env.stop().reward == 0.19


@pytest.mark.parametrize(
    ("look_ups", "on_decision", "reward"),
    [
        ([], "check_payment", 1.0),
        ([], "lookup_order", 0.95),
        (["check_payment"], None, 0.95),
        (["check_payment", "check_payment"], "check_payment", 0.9),
        (["lookup_order"], None, 0.9),
    ],
)
def test_the_tool_bonus_is_paid_once_for_the_called_for_tool(look_ups, on_decision, reward):
    env = envcore.make("email")
    first = env.reset(email_id=built_in_email(tool="check_payment")["email_id"]).observation
    for tool in look_ups:
        looked = env.step({"use_tool": tool})
        assert (looked.reward, looked.observation["current_email"]) == (0, first["current_email"])
    assert env.step({**gold_for(first), "use_tool": on_decision}).reward == reward


def test_a_tool_used_on_one_email_earns_nothing_on_the_next():
    env = envcore.make("email")
    for seed in range(30):
        env.reset(seed=seed)
        for tool in ("lookup_order", "check_payment", "get_user_history"):
            env.step({"use_tool": tool})
        env.step(ANSWER)
        assert "tool" not in [part["name"] for part in env.step(ANSWER).info["components"]]
