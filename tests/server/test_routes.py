import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient

import envcore
from envcore.envs.email.builtin import built_in_mail
from envcore.evaluation.runs import baseline
from envcore.server.application import create_standalone_api
from tests.servers import Server
from tests.support import ANSWER, THOROUGH, built_in_email, gold_for


def reset(http, **options):
    return http.post("/reset", json=options).raise_for_status().json()


@pytest.mark.parametrize("prefix", ["", "/envs/email"])
def test_http_plays_as_python_does(http, prefix):
    env = envcore.make("email")
    local = env.reset(task_id=3, seed=7)
    reply = http.post(f"{prefix}/reset", json={"task_id": 3, "seed": 7}).json()
    assert (reply["reward"], reply["done"], reply["state"]["step_count"]) == (None, False, 0)
    while not reply["done"]:
        assert reply["observation"] == local.observation
        action = gold_for(reply["observation"])
        body = {"action": action} if reply["state"]["step_count"] % 2 else action
        reply, local = http.post(f"{prefix}/step", json=body).json(), env.step(action)
        assert (reply["reward"], reply["info"]) == (local.reward, local.info)
    log = http.get(f"{prefix}/episode_log").json()
    assert [entry["reward"] for entry in log["episode_history"]] == [0.95, 0.9, 0.85, 0.8, 0.75]
    assert http.post(f"{prefix}/step", json=ANSWER).status_code == 409


def test_an_episode_is_named_by_header_query_or_being_the_latest(http):
    first = reset(http)["episode_id"]
    latest = http.post("/reset").json()["episode_id"]
    http.post("/step", json=ANSWER, headers={"X-Episode-Id": first})
    http.post("/step", json=ANSWER, params={"episode_id": first})
    assert http.get("/state", params={"episode_id": first}).json()["step_count"] == 2
    current = http.get("/state").json()
    assert (current["episode_id"], current["step_count"]) == (latest, 0)
    assert http.get("/state", params={"episode_id": "nobody's"}).status_code == 404


def test_a_given_episode_id_is_used_once_and_an_integer_names_a_task(http):
    assert reset(http, episode_id="my run/1")["state"]["episode_id"] == "my run/1"
    assert http.post("/reset", json={"episode_id": "my run/1"}).status_code == 409
    assert reset(http, episode_id=2)["state"]["task_id"] == 2


def test_reset_options_may_be_in_the_query(http):
    state = http.post("/reset?task_id=1&seed=7").json()["state"]
    assert (state["task_id"], state["seed"]) == (1, 7)
    assert http.post("/reset?seed=7", json={"seed": 8}).status_code == 422


def test_repeating_the_last_step_returns_the_stored_reply(http):
    reset(http, task_id=1)
    for count in range(3):
        body = {**ANSWER, "step": count}
        assert http.post("/step", json=body).json() == http.post("/step", json=body).json()
    assert http.post("/step", json={**ANSWER, "step": 1}).status_code == 409
    assert http.get("/state").json()["step_count"] == 3


def test_stop_scores_and_is_no_step(http):
    http.post("/step", json=gold_for(reset(http, seed=1)["observation"]))
    stopped = http.post("/stop").json()
    assert (stopped["done"], stopped["info"]["score"]) == (True, 0.19)
    assert (stopped["state"]["status"], stopped["state"]["step_count"]) == ("stopped", 1)
    assert http.post("/stop").json() == stopped


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/step", "", 422, "category"),
        ("/step", "{", 422, "JSON"),
        ("/step", "[]", 422, "object"),
        ("/step", b"\xff\xfe\xfd", 422, "JSON"),
        ("/step", {**ANSWER, "category": "junk"}, 422, "'spam', 'support'"),
        ("/step", {**ANSWER, "step": "0"}, 422, "step"),
        ("/step", {**ANSWER, "step": 3}, 409, "step_count is 0"),
        ("/step", {"action": ANSWER, "use_tool": "lookup_order"}, 422, "inside action"),
        ("/step", "[" * 10**5, 413, "nested"),
        ("/step", " " * (2**20 + 1), 413, "limit"),
        ("/reset", {"task_id": 9}, 422, "1, 2, 3"),
        ("/reset", {"seed": -1}, 422, "seed"),
        ("/reset", {"seed": 10**30}, 422, "seed"),
        ("/reset", {"split": "dev"}, 422, "validation"),
        ("/reset", {"rules": "../x"}, 422, "classic"),
        ("/reset", {"taskid": 1}, 422, "task_id"),
        ("/reset", {"collection": "none"}, 404, "collection"),
        ("/reset", {"email_id": "none"}, 404, "email_id"),
        ("/grader", {"action": ANSWER}, 422, "email_id"),
        ("/grader", {"action": ANSWER, "email_data": {"email_text": "Hi"}}, 422, "gold"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_names_its_cause_and_changes_nothing(http, path, body, status, named):
    before = reset(http)["state"]
    refused = http.post(path, content=json.dumps(body) if isinstance(body, dict) else body)
    assert refused.status_code == status
    assert named in refused.json()["detail"]
    assert http.get("/state").json() == before


def test_the_grader_scores_as_a_first_step_and_refuses_the_test_split(http):
    before = reset(http)["state"]
    for split, status in (("test", 403), ("train", 200)):
        email = built_in_email(split=split)
        action = gold_for({"current_email": email})
        graded = http.post("/grader", json={"action": action, "email_id": email["email_id"]})
        assert graded.status_code == status
    assert graded.json()["score"] == 0.95
    assert http.get("/state").json() == before


def test_the_descriptions_hold_no_gold(http):
    assert [task["task_id"] for task in http.get("/tasks").json()["tasks"]] == [1, 2, 3, 4]
    assert http.get("/sample_action").json() == ANSWER
    assert http.get("/health").json()["status"] == "healthy"
    assert set(http.get("/schema").json()) >= {"action", "observation", "state"}
    for path in ("/tasks", "/manifest"):
        assert all("category" not in email for email in http.get(path).json()["sample_emails"])
        assert built_in_mail().item("train", 0)["rationale"] not in http.get(path).text
    for prefix in ("", "/envs/email"):
        paths = http.get(f"{prefix}/openapi.json").json()["paths"]
        listed = set(http.get(f"{prefix}/manifest").json()["api_endpoints"])
        assert {"/reset", "/step", "/mcp"} <= listed <= set(paths)


def test_the_baseline_is_measured_and_is_above_random(service, monkeypatch):
    monkeypatch.setattr(baseline, "SEEDS_A_TASK", baseline.SEEDS_A_TASK if THOROUGH else 20)
    http = TestClient(create_standalone_api(service), "http://localhost", client=("127.0.0.1", 1))
    heuristic, floor = (http.get(f"/baseline{query}").json() for query in ("", "?agent=random"))
    for task in ("task_1", "task_2", "task_3", "task_4"):
        assert floor[task] + 0.05 < heuristic[task] < 0.7


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
    ],
)
def test_another_site_cannot_drive_the_server(http, headers, status):
    assert http.post("/reset", headers=headers).status_code == status


def test_concurrent_episodes_do_not_mix(api_server):
    def score(seed):
        with api_server.client() as http:
            reply = reset(http, seed=seed)
            http.headers["X-Episode-Id"] = reply["episode_id"]
            while not reply["done"]:
                reply = http.post("/step", json=gold_for(reply["observation"])).json()
            return reply["info"]["score"]

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(score, range(32))) == {0.85}


def test_after_sigkill_every_answered_step_is_there_and_the_episode_goes_on(tmp_path):
    with Server(tmp_path) as server, server.client() as http:
        assert http.post("/step", json=ANSWER).status_code == 409
        reply, answered = reset(http, seed=2), []
        for count in range(5):
            body = {**gold_for(reply["observation"]), "step": count}
            reply = http.post("/step", json=body).json()
            answered.append(reply["reward"])
            if count in (1, 4):
                server.kill()
                server.start()
                log = http.get("/episode_log").json()["episode_history"]
                assert [entry["reward"] for entry in log] == answered
                assert http.post("/step", json=body).json() == reply
        assert reply["info"]["score"] == 0.85


@pytest.mark.parametrize(("client", "status"), [("127.0.0.1", 200), ("192.0.2.7", 401)])
def test_however_it_was_started_another_machine_must_sign_in(service, client, status):
    http = TestClient(create_standalone_api(service), "http://localhost", client=(client, 1))
    assert http.post("/reset").status_code == status


def test_a_back_end_that_is_not_set_up_is_no_fault_of_the_servers(http):
    reply = http.post("/envs/calendar/reset", json={"backend": "caldav"})
    assert (reply.status_code, "PLAYTHROUGH_CALDAV" in reply.text) == (409, True)


def test_a_space_with_its_own_domain_answers_to_each_of_its_names(service, monkeypatch):
    monkeypatch.setenv("SPACE_HOST", "team-demo.hf.space, Demo.example")
    http = TestClient(create_standalone_api(service), client=("127.0.0.1", 1))
    framed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}
    for host, status in (("team-demo.hf.space", 200), ("demo.example", 200), ("other.test", 403)):
        assert http.get("/tasks", headers={"Host": host, **framed}).status_code == status
