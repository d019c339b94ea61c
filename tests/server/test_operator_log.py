"""What a server's log tells its operator, and what it never holds."""

import gzip
import json
import re
import socket

import pytest
from websockets.sync.client import connect

from envcore.store.store import Store
from tests.servers import Server, after
from tests.support import ANSWER, ROOT

RELEASED_STORE = ROOT / "tests" / "released" / "0.1.0" / "store.db.gz"
KEY = "sk-a-key-of-the-operators"
WRONG_TOKEN = "a-token-that-was-mistyped-by-its-user"
# The message quotes the mail, as errors do.
FAULT = """
from envcore.runtime.service import EpisodeService
def stop(service, episode_id, *more):
    raise ValueError(service.episode(episode_id).first_observation)
EpisodeService.stop = stop
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = after(FAULT, "api", "--sign-in", "--log-level", "debug")
    folder = tmp_path_factory.mktemp("log")
    (folder / "server.db").write_bytes(gzip.decompress(RELEASED_STORE.read_bytes()))
    with Server(folder, command, OPENAI_API_KEY=KEY) as running:
        running.token = Store(running.db).users.add("Lee", "admin")
        yield running


@pytest.fixture
def http(server):
    with server.client(headers={"Authorization": f"Bearer {server.token}"}) as client:
        yield client


def test_it_begins_with_migrations_and_settings(server):
    log = server.log.read_text()
    assert "Upgrading the store from schema 0007 to" in log
    assert f"address=127.0.0.1:{server.port} workers=1 access=sign-in store={server.db}" in log


def test_an_error_has_the_id_that_its_user_saw_and_no_secret_is_logged(server, http):
    first = http.post("/reset").json()
    mail = first["observation"]["current_email"]
    assert http.post("/step", json={**ANSWER, "category": mail["subject"]}).status_code < 500
    failed = http.post("/stop")
    with connect(f"ws://any:{server.token}@127.0.0.1:{server.port}/ws") as connection:
        for kind in ("reset", "stop"):
            connection.send(json.dumps({"type": kind}))
            answer = connection.recv(30)
    with server.client() as visitor:
        assert visitor.get("/sign-in", params={"token": server.token}).status_code == 303
        assert visitor.get("/sign-in", params={"token": WRONG_TOKEN}).status_code == 401
        visitor.get(f"/sign-in%3Ftoken={server.token}")

    log = server.log.read_text()
    assert failed.status_code == 500
    for told in (failed.text, answer):
        assert f"Error {re.search(r'Error id: (.{8})', told)[1]}: ValueError" in log
    assert "Sign-in failed from 127.0.0.1" in log
    assert "Request: POST /reset 200" in log
    for secret in (server.token, WRONG_TOKEN, KEY, mail["subject"], mail["email_text"][:20]):
        assert secret not in log


@pytest.mark.parametrize("path", ["/step", "/mcp", "/envs/calendar/reset", "/grader"])
def test_hanging_up_half_way_through_a_body_is_no_error(server, http, path):
    before = len(server.log.read_text())
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f'{head}Content-Length: 100\r\n\r\n{{"half":'.encode())
    for _ in range(500):
        if f"POST {path}" in (log := server.log.read_text()[before:]):
            break
        http.get("/health")
    assert f"POST {path}" in log
    assert "Traceback" not in log
    assert "ERROR" not in log


def test_a_databases_password_is_not_logged(postgres, tmp_path):
    url = postgres.new_database().replace("tests@", "tests:hunter2@") + "?password=hunter3"
    with Server(tmp_path, PLAYTHROUGH_DB=url) as server:
        assert "store=postgresql" in server.log.read_text()
        assert "hunter" not in server.log.read_text()
