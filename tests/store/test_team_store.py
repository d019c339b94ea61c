"""What a team asks of its store, on both databases."""

import json
import random
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count

import httpx
import pytest
from websockets.sync.client import connect

from envcore.annotation import gold
from envcore.annotation.queue import Queue
from envcore.core.errors import StoreError
from envcore.runtime.service import EpisodeService
from envcore.store import tables, waiting
from envcore.store.annotation import label_log
from envcore.store.episodes.notes import EpisodeNote
from envcore.store.store import Store
from tests.annotation.mail import label_all, mail_project
from tests.servers import Server, dashboard
from tests.support import ANSWER, THOROUGH, on_both_databases, take_steps


def everything(url):
    with closing(Store(url)) as store, store.database.reading() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(table.select())))
            for table in tables.metadata.sorted_tables
        }


@on_both_databases
def test_two_servers_take_turns_at_one_episode(database_url, tmp_path):
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(tmp_path, PLAYTHROUGH_DB=database_url)) for _ in "ab"]
        clients = [stack.enter_context(server.client()) for server in servers]
        clients[0].post("/reset")
        for step in range(5):
            with ThreadPoolExecutor(2) as pool:
                replies = pool.map(
                    lambda c, s=step: c.post("/step", json={**ANSWER, "step": s}).json(), clients
                )
                first, second = replies
            assert first == second
            assert first["state"]["step_count"] == step + 1


def test_many_processes_can_migrate_one_postgresql_database_at_once(postgres):
    url = postgres.new_database("template0")
    script = "from envcore.store.store import Store; import sys; Store(sys.argv[1])"
    processes = [subprocess.Popen([sys.executable, "-c", script, url]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0] * 3


def test_a_store_survives_a_move_a_backup_and_a_restore(
    service, store, postgres, playthrough, tmp_path, monkeypatch
):
    episode = take_steps(
        service, service.start("calendar", {"seed": 2**53 - 1}, "agent").id, "oracle", 0
    )
    unfinished = service.step(service.start("email", {}, "http").id, ANSWER)
    queue = Queue(store, mail_project(store, 3, overlap=1))
    label_all(queue, "Ana")
    gold.publish(store, queue.project, "Lee")
    store.notes.replace(episode.id, EpisodeNote(["kept"], "Ünï"))
    store.users.add("Ana", "annotator")
    before = everything(None)

    moved = postgres.new_database("template0")
    assert "2 episodes" in playthrough("store", "move", moved).stdout
    assert "not empty" in playthrough("store", "move", moved).stderr
    monkeypatch.setenv("PLAYTHROUGH_DB", moved)
    playthrough("store", "backup", "backup.db")
    assert "exists" in playthrough("store", "backup", "backup.db").stderr
    assert everything(moved) == before
    with closing(Store(moved)) as there:
        assert len(EpisodeService(there).step(unfinished.id, ANSWER).steps) == 2
        assert (
            EpisodeService(there)
            .start("email", {"collection": "mine"}, "http")
            .scenario.gold_version
            == 1
        )

    monkeypatch.setenv("PLAYTHROUGH_DB", f"sqlite:///{tmp_path}/restored.db")
    playthrough("store", "restore", "backup.db")
    assert everything(None) == before
    assert json.loads(playthrough("verify", "--json").stdout)["verified"] == 2


@on_both_databases
def test_a_locked_database_is_an_error_and_the_step_can_be_sent_again(database_url, monkeypatch):
    monkeypatch.setattr(waiting, "LIMIT_SECONDS", 0.2)
    with closing(Store()) as store, closing(Store()) as other:
        service = EpisodeService(store)
        episode = service.start("email", {}, "http")
        with other.database.writing() as connection:
            connection.execute(tables.episodes.update().values(player="busy"))
            with pytest.raises(StoreError, match="lock"):
                service.step(episode.id, ANSWER, 0)
        assert service.episode(episode.id).steps == ()
        assert len(service.step(episode.id, ANSWER, 0).steps) == 1


def test_a_socket_that_waits_for_a_locked_database_holds_up_nobody_else(tmp_path):
    with (
        Server(tmp_path) as server,
        server.client() as http,
        connect(f"ws://127.0.0.1:{server.port}/ws") as socket,
        closing(Store(server.db)) as other,
    ):
        step = json.dumps({"type": "step", "data": {**ANSWER, "step": 0}})
        socket.send(json.dumps({"type": "reset"}))
        episode_id = json.loads(socket.recv(30))["data"]["metadata"]["episode_id"]
        with other.database.writing() as connection:
            connection.execute(tables.episodes.update().values(player="busy"))
            socket.send(step)
            with pytest.raises(TimeoutError):
                socket.recv(0.3)
            assert http.get("/health").status_code == 200
        answer = socket.recv(30)
        assert json.loads(answer)["data"]["observation"]["step_count"] == 1
        socket.send(step)
        assert socket.recv(30) == answer
        assert EpisodeService(other).verify(episode_id).outcome == "verified"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="It limits another process's files.")
def test_a_full_disk_is_an_error_and_never_a_false_saved(tmp_path):
    with Server(tmp_path) as server, server.client() as http:
        http.post("/reset", json={"task_id": 4})
        written = (tmp_path / "server.db-wal").stat().st_size
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (written + 50_000, unlimited))
        statuses = [http.post("/step", json={"wait": True}).status_code for _ in range(12)]
        assert set(statuses) == {200, 503}
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        reply = http.post("/step", json={"wait": True}).json()
        assert reply["state"]["step_count"] == statuses.count(200) + 1
        assert EpisodeService(Store(server.db)).verify(reply["episode_id"]).outcome == "verified"


@on_both_databases
def test_sigkill_under_play_and_labelling_loses_and_doubles_nothing(database_url, store, tmp_path):
    project, stopping = mail_project(store, 5000 if THOROUGH else 300), threading.Event()
    steps, step_labels = {}, []

    def insist(http, path, body):
        """The same request until it is answered, as a careful client would send it."""
        while True:
            with suppress(httpx.TransportError):
                return http.post(path, json=body)
            time.sleep(0.05)

    def play(http, name):
        for episode_id in (f"{name}-{number}" for number in count()):
            assert insist(http, "/reset", {"episode_id": episode_id}).status_code in (200, 409)
            for step in range(5):
                reply = insist(http, "/step", {**ANSWER, "episode_id": episode_id, "step": step})
                steps.setdefault(episode_id, []).append(reply.json()["reward"])
            if stopping.is_set():
                return

    def label(http, name):
        caller, sent = {"project": project.id, "who": name, "role": "label"}, []
        while sent or not stopping.is_set():
            hand = insist(http, "/labelling/sync", {**caller, "marks": sent}).json()["hand"]
            step_labels.extend(mark["id"] for mark in sent)
            fields = {"status": "done", "answers": ANSWER}
            sent = [
                {"id": f"{name}/{key}", "key": key, **fields}
                for key in hand[:1] * (not stopping.is_set())
            ]

    chance = random.Random(9)
    with (
        dashboard(tmp_path, PLAYTHROUGH_DB=database_url) as server,
        server.client() as http,
        ThreadPoolExecutor(4) as pool,
    ):
        workers = [pool.submit(work, http, name) for work in (play, label) for name in "ab"]
        try:
            for _ in range(50 if THOROUGH else 1):
                stored = len(step_labels)
                while len(step_labels) == stored and not any(worker.done() for worker in workers):
                    time.sleep(0.02)
                time.sleep(chance.uniform(0, 0.5))
                server.kill()
                server.start()
        finally:
            stopping.set()
        for worker in workers:
            worker.result()

    service = EpisodeService(store)
    assert steps
    assert step_labels
    assert {key: [step.reward for step in service.episode(key).steps] for key in steps} == steps
    assert {service.verify(key).outcome for key in store.listings.ids()} == {"verified"}
    with label_log.reading(store.database, project) as items:
        assert sorted(entry.id for item in items.with_labels() for entry in item.log) == sorted(
            step_labels
        )
