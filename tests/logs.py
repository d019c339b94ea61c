"""Writing small logs as other tools do, and reading back what they became."""

import json

from envcore.formats.inputs.sources import Source
from envcore.formats.logs.episode_import import import_episodes


def load(store, content, name="log.jsonl"):
    content = content if isinstance(content, bytes) else content.encode()
    report, episode_ids = import_episodes(store, [Source.of_bytes(name, content)])
    return report, list(map(store.episodes.get, episode_ids))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def only(store, record):
    """The episode of a record that reads without a word of warning."""
    report, (episode,) = load(store, lines(record))
    assert not report.skipped
    assert not report.warnings
    return episode


def reasons(groups):
    return {reason: group.count for reason, group in groups.items()}


def calls(episode):
    return [
        (step.action["tool_name"], step.action["arguments"], step.observation.get("result"))
        for step in episode.steps
        if "tool_name" in step.action
    ]


def heard(observation):
    return [(said["role"], said["text"]) for said in observation.get("messages", [])]


def parts(step):
    return {part.name: round(part.value, 6) for part in step.components}


def user(text):
    return {"role": "user", "content": text}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def simulation(task, reward, trial=0):
    """As tau2-bench writes one."""
    call = {"id": "c1", "name": "find_order", "arguments": {"order": task}}
    return {
        "task_id": task,
        "trial": trial,
        "termination_reason": "user_stop",
        "reward_info": {"reward": reward},
        "messages": [
            user(f"Where is order {task}?"),
            assistant(None, tool_calls=[call]),
            {"role": "tool", "id": "c1", "content": "shipped", "requestor": "assistant"},
            assistant("It has shipped." if reward else "It is lost."),
            user("###STOP###"),
        ],
    }


def tau2_results(model, simulations, tasks=()):
    info = {"agent_info": {"llm": model}, "environment_info": {"domain_name": "shop"}}
    return json.dumps({"info": info, "tasks": list(tasks), "simulations": simulations})
