"""Many callers at once, while another process holds the store's write lock."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
from websockets.sync.client import connect

from envcore.store import tables
from envcore.store.store import Store
from tests.servers import Server, after
from tests.support import ANSWER, on_both_databases

LIMIT = 3
# More than the server has threads for.
WRITERS = 110


@on_both_databases
def test_each_writer_waits_once_and_no_reader_waits(database_url, tmp_path):
    shorter = f"from envcore.store import waiting; waiting.LIMIT_SECONDS = {LIMIT}"
    with (
        Server(tmp_path, after(shorter, "api"), PLAYTHROUGH_DB=database_url) as server,
        server.client(limits=httpx.Limits(max_connections=None)) as http,
        connect(f"ws://127.0.0.1:{server.port}/ws?episode_id={begin(http)}") as socket,
        closing(Store()) as other,
        ThreadPoolExecutor(WRITERS) as pool,
    ):
        episode_ids = [begin(http) for _ in range(20)]
        steps = [{**ANSWER, "episode_id": episode_ids[n % 20]} for n in range(WRITERS)]
        with other.database.writing() as connection:
            connection.execute(tables.episodes.update().values(player="busy"))
            socket.send(json.dumps({"type": "step", "data": ANSWER}))
            writers = [pool.submit(http.post, "/step", json=step) for step in steps]
            time.sleep(1)
            assert http.get("/state", params={"episode_id": episode_ids[0]}).status_code == 200
            assert http.get("/tasks").status_code == 200
            assert not any(writer.done() for writer in writers)
            replies = [writer.result() for writer in writers]
            assert "locked" in json.loads(socket.recv(30))["data"]["message"]
        assert {reply.status_code for reply in replies} == {503}
        # One wait after another would take twice the limit, at the least.
        assert max(reply.elapsed.total_seconds() for reply in replies) < 2 * LIMIT
        assert http.post("/step", json=steps[0]).json()["state"]["step_count"] == 1
    log = server.log.read_text()
    assert f"Error {re.search(r'Error id: (.{8})', replies[0].text)[1]}: The store was" in log
    assert "Slow request: POST /step 503" in log


def begin(http):
    return http.post("/reset").json()["episode_id"]
