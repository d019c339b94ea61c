"""`api --workers 2` under 64 clients, while its processes are killed."""

import asyncio
import json
import os
import random
import signal
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

import envcore
from envcore.envs.email.models import LABELS
from tests.servers import api
from tests.support import THOROUGH, on_both_databases

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It finds workers in /proc.")
CLIENTS = 64
KILLS = 50 if THOROUGH else 1


class Player:
    """Sends the same message until it is answered, on whichever worker it then reaches."""

    def __init__(self, server, number):
        self.url, self.number = f"ws://127.0.0.1:{server.port}/ws", number
        self.socket, self.episode_id = None, None
        self.answered = {}
        self.steps = 0

    async def insist(self, kind, data):
        while True:
            with suppress(OSError, WebSocketException):
                query = f"?episode_id={self.episode_id}" * (kind == "step")
                self.socket = self.socket or await connect(self.url + query, open_timeout=None)
                await self.socket.send(json.dumps({"type": kind, "data": data}))
                return json.loads(await self.socket.recv())["data"]
            self.socket = None
            await asyncio.sleep(0.1)

    async def play(self, stopping):
        for seed in count(self.number, CLIENTS):
            self.episode_id, chance = f"seed-{seed}", random.Random(seed)
            first = await self.insist("reset", {"episode_id": self.episode_id, "seed": seed})
            if "is taken" in first.get("message", ""):
                # It was stored, and the kill came before the reply.
                first = await self.insist("reset", {"episode_id": self.episode_id})
            self.answered[seed] = [(None, first)]
            for step in range(5):
                action = {name: chance.choice(values) for name, values in LABELS.items()}
                reply = await self.insist("step", {**action, "step": step})
                self.answered[seed].append((action, reply))
                self.steps += 1
            if stopping.is_set():
                await self.socket.close()
                return
            # Slow enough that every episode can be checked afterwards.
            await asyncio.sleep(chance.uniform(0, 0.6))


def connections_of(server):
    """By worker, how many clients it has."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    ours = [row for row in rows if row[1].endswith(f":{server.port:04X}")]
    established = {f"socket:[{row[9]}]" for row in ours if row[3] == "01"}
    counts = dict.fromkeys(server.workers(), 0)
    for pid in counts:
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                counts[pid] += str(descriptor.readlink()) in established
    return counts


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def kill(server, players):
    """By turns, the worker with the most clients, and every process."""
    chance = random.Random(20)
    for number in range(KILLS):
        due = sum(player.steps for player in players) + chance.randrange(5 * CLIENTS, 10 * CLIENTS)
        wait_until(lambda due=due: sum(player.steps for player in players) > due)
        clients = connections_of(server)
        workers = sorted(clients, key=clients.get)
        if number == 0:
            assert len(clients) == 2
            assert all(clients.values())
            print(f"The workers began with {[*clients.values()]} clients.")
        victims = workers if number % 2 else workers[-1:]
        if number % 2:
            server.kill()
        for pid in victims:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda victims=victims: all(map(is_gone, victims)))
        if number % 2:
            server.start()
        server.wait_for_workers(2)


async def play_through_kills(server):
    players, stopping = [Player(server, n) for n in range(CLIENTS)], asyncio.Event()
    async with asyncio.TaskGroup() as group:
        for player in players:
            group.create_task(player.play(stopping))
        await asyncio.to_thread(kill, server, players)
        stopping.set()
    return {seed: its for player in players for seed, its in player.answered.items()}


@on_both_databases
def test_no_client_gets_anothers_reply_and_no_kill_loses_an_answered_step(
    database_url, store, tmp_path
):
    with api(tmp_path, 2, PLAYTHROUGH_DB=database_url) as server:
        server.wait_for_workers(2)
        answered = asyncio.run(play_through_kills(server))
        workers = server.workers()
    wait_until(lambda: all(map(is_gone, workers)))

    assert sorted(store.listings.ids()) == sorted(f"seed-{seed}" for seed in answered)
    assert store.results.edition()[1] == len(answered) >= CLIENTS
    alone = envcore.make("email")
    for seed, ((_, first), *steps) in answered.items():
        assert first["observation"] == alone.reset(seed=seed).observation
        stored = store.episodes.get(f"seed-{seed}").steps
        for (action, reply), step in zip(steps, stored, strict=True):
            expected = alone.step(action)
            assert reply["metadata"]["episode_id"] == f"seed-{seed}"
            assert reply["observation"] == step.observation == expected.observation
            assert (action, reply["reward"]) == (step.action, step.reward)
            assert reply["reward"] == expected.reward
    assert "Traceback" not in server.log.read_text()
    print(f"{KILLS} kills, {len(answered):,} episodes")
