"""Loaded by Schemathesis. Random names find nothing, so most cases are given real ones."""

import atexit
import random
from collections import Counter
from functools import cache

import requests
import schemathesis

ON_AN_EPISODE = ("/step", "/stop", "/state", "/episode_log")
LEFT_RANDOM = 0.2
chance, statuses = random.Random(1), Counter()


@cache
def catalogue(url):
    return requests.get(f"{url}/tasks").json()


@schemathesis.hook
def before_call(context, case, kwargs):
    if chance.random() < LEFT_RANDOM:
        return
    url, body = case.operation.base_url.rstrip("/"), case.body
    if case.path in ON_AN_EPISODE:
        task = chance.choice(catalogue(url)["tasks"])["task_id"]
        started = requests.post(f"{url}/reset", json={"task_id": task, "seed": 1}).json()
        case.query, case.headers = {}, {"X-Episode-Id": started["episode_id"]}
    if not isinstance(body, dict):
        return
    if case.path == "/step" and isinstance(body.get("arguments"), dict):
        listed = requests.post(f"{url}/step", json={"type": "list_tools"}).json()
        case.body = as_a_call(body["arguments"], chance.choice(listed["observation"]["tools"]))
    elif case.path == "/grader":
        case.body = as_gradable(body, url)


def as_gradable(body, url):
    """It keeps one generated field at most."""
    action, known = requests.get(f"{url}/sample_action").json(), catalogue(url)
    if "email_ids" in known:
        sound = {"email_id": chance.choice(known["email_ids"]), "action": action}
    else:
        sound = {
            "task_id": chance.choice(known["tasks"])["task_id"],
            "seed": 1,
            "actions": [action],
        }
    return sound | dict(chance.sample(list(body.items()), min(len(body), 1)))


def as_a_call(values, tool):
    names = list(tool["input_schema"].get("properties", ()))
    arguments = dict(zip(chance.sample(names, len(names)), values.values(), strict=False))
    return {"type": "call_tool", "tool_name": tool["name"], "arguments": arguments}


@schemathesis.hook
def after_call(context, case, response):
    statuses[case.path, response.status_code] += 1


@atexit.register
def show_how_far_cases_got():
    for path in ("/reset", "/step", "/grader", "/baseline"):
        print(path, {status: n for (at, status), n in sorted(statuses.items()) if at == path})
