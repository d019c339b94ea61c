"""Playing a collection that has its own labels, by every way in."""

import asyncio
import inspect
import json

import pytest
from mcp.client.streamable_http import streamable_http_client

import envcore
from envcore.adapters.trl import environment_factory
from envcore.annotation import label_sets
from envcore.core.labels import label_edits as edits
from envcore.store.store import Store
from tests.server.test_protocols import mcp_session
from tests.tickets import INTENTS, gold_of, help_desk, import_csv


def right_answer(observation):
    return gold_of(observation["current_email"]["email_text"])


def test_the_score_is_weighted_accuracy_with_no_cost_for_time(store):
    help_desk(store)
    env = envcore.make("email")
    reply = env.reset(collection="desk", seed=0)
    assert "Judge by what the customer needs." in env.instructions()
    assert "The shop is on fire" not in env.instructions() + json.dumps(reply.observation)
    with pytest.raises(envcore.InvalidInputError, match="urgency"):
        env.step({"intent": "card_problem"})
    while not reply.done:
        gold = right_answer(reply.observation)
        urgency = "Low" if gold["urgency"] == "High" else "High"
        reply = env.step({"intent": gold["intent"].upper(), "urgency": urgency})
        parts = {part["name"]: part["value"] for part in reply.info["components"]}
        assert parts == {"intent": 0.75, "wrong urgency": 0}
    assert (reply.info["score"], reply.info["success"]) == (0.75, False)


def test_the_fields_that_have_gold_share_the_reward(store):
    import_csv(store, "text,a,b\nx,1,\ny,,2\n", {"a": "a", "b": "b"})
    env = envcore.make("email")
    env.reset(collection="desk")
    assert [env.step({"a": 1, "b": 2}).reward for _ in range(2)] == [1, 1]


def test_consecutive_seeds_play_each_email_of_a_split_once(store):
    help_desk(store, test=20)
    env, seen = envcore.make("email"), []
    for seed in range(4):
        reply = env.reset(collection="desk", split="test", seed=seed)
        while not reply.done:
            seen.append(reply.observation["current_email"]["email_id"])
            reply = env.step(right_answer(reply.observation))
    assert sorted(seen) == sorted(f"t{n}" for n in range(90, 110))


def test_an_episode_keeps_the_label_set_that_it_began_with(service):
    help_desk(service.store)
    episode = service.start("email", {"collection": "desk", "seed": 1}, "python")
    answer = right_answer(episode.first_observation)
    label_sets.edit(
        service.store,
        "desk",
        lambda old: edits.with_value_changed(old, "intent", answer["intent"], name="other"),
    )
    (step,) = service.step(episode.id, answer).steps
    assert (step.action, step.reward) == (answer, 1)
    service.stop(episode.id)
    assert service.verify(episode.id).outcome == "verified"


def test_the_built_in_agents_the_audit_and_the_exports_follow_the_fields(store, playthrough):
    help_desk(store)
    play = ("eval", "--env", "email", "--collection", "desk", "--episodes", "6", "--json")
    oracle, random = (
        json.loads(playthrough(*play, "--agent", agent).stdout) for agent in ("oracle", "random")
    )
    assert (oracle["mean_score"], random["scored"], random["refused"]) == (1, 6, 0)
    assert 0 < random["mean_score"] < 0.4
    audit = playthrough("audit", "--collection", "desk", "--episodes", "2", "--json").stdout
    assert list(json.loads(audit)["mail"]["desk"]["fields"]) == ["intent", "urgency"]
    lines = playthrough("export", "episodes", "--format", "sft", "--successful").stdout
    row = json.loads(lines.splitlines()[0])
    call = next(m for m in row["messages"] if m.get("tool_calls"))["tool_calls"][0]["function"]
    schema = row["tools"][0]["function"]["parameters"]
    assert list(call["arguments"]) == list(schema["properties"]) == ["intent", "urgency"]


def test_http_and_mcp_offer_the_collections_values(api_server, http):
    help_desk(Store(api_server.db), "over http")
    of_it = {"collection": "over http"}
    schema = http.get("/schema", params=of_it).json()["action"]
    assert schema["properties"]["intent"]["enum"] == list(INTENTS)
    reply = http.post("/reset", json=of_it).json()
    assert http.post("/step", json=right_answer(reply["observation"])).json()["reward"] == 1

    async def over_mcp():
        address = f"{api_server.url}/mcp?collection=over+http"
        async with mcp_session(streamable_http_client(address)) as session:
            tools = {tool.name: tool for tool in (await session.list_tools()).tools}
            answer = {"intent": INTENTS[0], "urgency": "Low"}
            return tools["triage_email"], await session.call_tool("triage_email", answer)

    tool, result = asyncio.run(over_mcp())
    assert (tool.inputSchema["required"], result.isError) == (["intent", "urgency"], False)


def test_trls_tool_takes_the_collections_fields(store):
    help_desk(store)
    env = environment_factory("email", collection="desk")()
    assert list(inspect.signature(env.triage_email).parameters) == ["intent", "urgency"]
    observation = json.loads(env.reset(seed=0).rpartition("\n")[2])
    for _ in range(5):
        observation = json.loads(env.triage_email(**right_answer(observation)))
    assert env.get_reward() == 1
