"""Steps a second over WebSocket, beside the first release and a stock server, and disk used."""

import asyncio
import json
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack, closing
from io import BytesIO
from pathlib import Path
from statistics import median

from websockets.asyncio.client import connect

from envcore import registry
from envcore.runtime.service import EpisodeService
from envcore.store import compacting
from envcore.store.store import Store
from tests.postgres import Postgres
from tests.servers import Server, api
from tests.support import ANSWER, ROOT, take_steps

RELEASE = "c31ff5a"
SECONDS = 3
ROUNDS = 7


def steps_a_second(url, action, clients, seconds=SECONDS, options=None):
    """Resets take their share of the time, and are not counted."""
    reset = json.dumps({"type": "reset", "data": options or {}})
    step = json.dumps({"type": "step", "data": action})

    async def play(until):
        count, is_over = 0, True
        async with connect(url.replace("http", "ws") + "/ws", compression=None) as socket:
            while time.monotonic() < until:
                await socket.send(reset if is_over else step)
                count += not is_over
                is_over = json.loads(await socket.recv())["data"]["done"]
        return count

    async def together():
        began = time.monotonic()
        counts = await asyncio.gather(*(play(began + seconds) for _ in range(clients)))
        return sum(counts) / (time.monotonic() - began)

    return asyncio.run(together())


def own_folder(folder, name):
    (folder / name).mkdir()
    return folder / name


def released_server(folder):
    """A server runs in its folder, where Python finds the release's code before ours."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True)
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return Server(folder)


def in_turns(loads, clients):
    """Each one's rate in every round, so that a slow spell of the machine falls on them all."""
    rates = {name: [] for name in loads}
    for _ in range(ROUNDS + 1):
        for name, (server, action, options) in loads.items():
            rates[name].append(steps_a_second(server.url, action, clients, options=options))
    # The first round warms them up.
    return {name: its[1:] for name, its in rates.items()}


def compared(rates, name, other):
    ratios = [ours / theirs for ours, theirs in zip(rates[name], rates[other], strict=True)]
    return f"{median(ratios):.2f}x {other} ({min(ratios):.2f} to {max(ratios):.2f})"


def report(rates, clients, name, *others):
    ratios = ", ".join(compared(rates, name, other) for other in others)
    print(f"{clients} clients, {name}: {median(rates[name]):,.0f} steps/s. {ratios}")


def beside_the_release(folder):
    stock = Server(folder, (sys.executable, "-P", Path(__file__).with_name("idle_server.py")))
    release, ours = released_server(own_folder(folder, "release")), api(own_folder(folder, "ours"))
    with stock, release, ours:
        with closing(sqlite3.connect(release.folder / "server.db")) as database:
            assert database.execute("SELECT * FROM alembic_version").fetchall() == [("0007",)]
        loads = {
            "release": (release, ANSWER, {}),
            "stored": (ours, ANSWER, {}),
            "unstored": (ours, ANSWER, {"store": False}),
            "stock": (stock, {}, {}),
        }
        for clients in (1, 64):
            rates = in_turns(loads, clients)
            report(rates, clients, "stock")
            report(rates, clients, "release", "stock")
            report(rates, clients, "stored", "release", "stock")
            report(rates, clients, "unstored", "release", "stock")


def with_a_second_worker(folder):
    with Postgres() as cluster:
        for kind in ("SQLite", "PostgreSQL"):
            with ExitStack() as stack:
                loads = {}
                for workers in (1, 2):
                    env = {"PLAYTHROUGH_DB": cluster.new_database()} if kind != "SQLite" else {}
                    server = api(own_folder(folder, f"{kind}{workers}"), workers, **env)
                    loads[f"{kind} with {workers}"] = stack.enter_context(server), ANSWER, {}
                server.wait_for_workers(2)
                rates = in_turns(loads, 64)
            report(rates, 64, f"{kind} with 1")
            report(rates, 64, f"{kind} with 2", f"{kind} with 1")


def disk(folder, env, tasks, agent, count):
    """The growth of a SQLite file, as it is left by play and without being compacted."""
    url, steps = f"sqlite:///{folder}/{env}.db", 0
    Store(url).close()
    with closing(Store(url)) as store:
        service, empty = EpisodeService(store), compacting.size_in_bytes(store.database)
        for seed in range(count):
            episode = service.start(env, {"seed": seed, "task_id": tasks[seed % len(tasks)]}, "api")
            steps += len(take_steps(service, episode.id, agent, 0).steps)
    size = ((folder / f"{env}.db").stat().st_size - empty) / count
    print(f"disk, {env}: {size / 1000:.1f} KB for an episode of {steps / count:.1f} steps.")


def main():
    with tempfile.TemporaryDirectory() as name:
        beside_the_release(folder := Path(name))
        with_a_second_worker(folder)
        disk(folder, "email", [3], "random", 2000)
        families = [
            t.task_id for t in registry.environment("office").tasks if t.task_id != "sandbox"
        ]
        disk(folder, "office", families, "oracle", 200)


if __name__ == "__main__":
    main()
