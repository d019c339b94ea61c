import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import envcore
from envcore import registry
from envcore.core.engine import Engine
from envcore.core.episode import Header
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.models import LABELS, TOOLS
from envcore.runtime.reply import episode_log, latest_reply, state, stop_reply
from envcore.runtime.visibility import visible
from tests.support import ANSWER, built_in_email

labels = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in LABELS.items()})
look_ups = st.fixed_dictionaries({"use_tool": st.sampled_from(TOOLS)})


@pytest.mark.parametrize(("task_id", "size"), [(1, 3), (2, 4), (3, 5), ("2", 4), ("Easy", 3)])
def test_inbox_sizes(task_id, size):
    observation = envcore.make("email").reset(task_id=task_id, seed=1).observation
    assert observation["remaining_emails"] == len(set(observation["inbox_summary"])) == size


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_an_inbox_comes_from_its_split(split):
    summary = envcore.make("email").reset(split=split, seed=3).observation["inbox_summary"]
    assert {built_in_mail().find(line.split(":")[0])["split"] for line in summary} == {split}


def test_label_case_and_padding_are_forgiven():
    env = envcore.make("email")
    env.reset(seed=1)
    typed = {"category": " SUPPORT", "priority": "Medium ", "department": "Support Team"}
    sloppy = env.step({**typed, "action": "Reply", "use_tool": "", "tool_input": None})
    env.reset(seed=1)
    assert sloppy.info == env.step(ANSWER).info


@pytest.mark.parametrize(
    ("action", "named"),
    [
        ({}, "category is required: one of spam, support"),
        ({**ANSWER, "priority": "urgent"}, "priority.*'low', 'medium' or 'high'"),
        ({**ANSWER, "department": None}, "department is required"),
        ({"category": "spam", "use_tool": "lookup_order"}, "priority is required"),
        ({**ANSWER, "catgory": "spam"}, "catgory is not a known field"),
        ({"use_tool": "google"}, "use_tool.*lookup_order"),
        ({**ANSWER, "tool_input": {"order_id": "x"}}, "tool_input needs use_tool"),
        ({"use_tool": "lookup_order", "tool_input": {"order_id": float("nan")}}, "not a JSON"),
    ],
)
def test_a_malformed_action_names_its_fault_and_costs_nothing(action, named):
    env = envcore.make("email")
    env.reset(seed=1)
    with pytest.raises(envcore.InvalidInputError, match=named):
        env.step(action)
    assert env.step(ANSWER).observation["step_count"] == 1


def test_tools_read_the_scenarios_records():
    email = built_in_email(tool="lookup_order")
    order = email["orders"][0]
    env = envcore.make("email")
    env.reset(email_id=email["email_id"], seed=1)

    def result(tool, **tool_input):
        return env.step({"use_tool": tool, "tool_input": tool_input}).observation["tool_result"]

    assert result("lookup_order", order_id=f" {order['order_id'].upper()}")["orders"] == [order]
    customer = result("get_user_history", user_id=order["account_id"])["customers"][0]
    address = next(iter(customer["contacts"]))
    assert result("get_user_history", email=address)["customers"] == [customer]
    for tool in TOOLS:
        for missed in (
            result(tool),
            result(tool, account_id="acct_0"),
            result(tool, account_id=[]),
        ):
            assert (missed["tool"], missed["found"]) == (tool, False)


def test_endless_looking_up_meets_the_step_limit():
    env = envcore.make("email")
    env.reset(task_id=1)
    replies = [env.step({"use_tool": "lookup_order"}) for _ in range(12)]
    assert [reply.done for reply in replies] == [False] * 11 + [True]
    assert replies[-1].info["score"] == 0


@given(seed=st.integers(0, 999), actions=st.lists(labels | look_ups, max_size=4), other=labels)
def test_nothing_sent_to_a_player_depends_on_undecided_gold(seed, actions, other):
    """Two scenarios that differ only in undecided gold look the same, to the byte."""
    env = registry.environment("email")
    task = env.task(3)
    scenario = env.scenario(task, seed, env.options(), None)
    decided = sum("category" in action for action in actions)
    gold = dict(scenario.hidden["gold"])
    for email in scenario.brief["emails"][decided:]:
        gold[email["email_id"]] = {**other, "tool": "lookup_order", "rationale": "Another reason."}
    twin = scenario.model_copy(update={"hidden": {**scenario.hidden, "gold": gold}})
    header = Header()

    def everything_sent(scenario):
        engine, sent = Engine(env, scenario, env.rules(task), header), []
        for action in [None, *actions]:
            if action:
                engine.step(action)
            episode = engine.episode
            download = visible(episode).model_dump(
                mode="json", exclude={"steps": {"__all__": {"at"}}}
            )
            sent += [vars(latest_reply(episode)), state(episode), episode_log(episode), download]
        engine.stop()
        return json.dumps([sent, vars(stop_reply(engine.episode)), episode_log(engine.episode)])

    assert everything_sent(scenario) == everything_sent(twin)
