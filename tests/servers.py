"""Real server processes for tests and benchmarks."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

import httpx

PLAYTHROUGH = [sys.executable, "-m", "envcore"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`command` is followed by the port. It can be killed and started again on the same one."""

    def __init__(self, folder, command=(*PLAYTHROUGH, "api", "--port"), ready="/health", **env):
        self.folder, self.port, self.ready = folder, free_port(), ready
        self.url = f"http://127.0.0.1:{self.port}"
        self.db = f"sqlite:///{folder}/server.db"
        self.command = [*command, str(self.port)]
        self.env = {"PLAYTHROUGH_DB": self.db, "STREAMLIT_SERVER_HEADLESS": "true", **env}
        self.log = folder / f"server-{self.port}.log"

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=os.environ | self.env, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 90
        with self.client() as http:
            while time.monotonic() < deadline and self.process.poll() is None:
                with suppress(httpx.HTTPError):
                    http.get(self.ready).raise_for_status()
                    return self
                time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def workers(self):
        """The process ids of `api --workers`. Only on Linux."""
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        found = []
        for child in children:
            with suppress(OSError):
                found += [int(child)] * (
                    b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()
                )
        return found

    def wait_for_workers(self, count):
        """The first to be ready would otherwise take all the clients."""
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            log = self.log.read_text()
            if sum(f"[{pid}] A worker has started" in log for pid in self.workers()) == count:
                return self
            time.sleep(0.05)
        raise RuntimeError(f"The workers did not start:\n{log}")

    def client(self, **options):
        # Plain HTTP needs no certificates, and loading them is slow.
        return httpx.Client(base_url=self.url, timeout=60, verify=False, **options)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


def after(script, *arguments):
    """A command for `Server` that runs some Python of the test's first."""
    script += "\nimport runpy; runpy.run_module('envcore', run_name='__main__')"
    return (sys.executable, "-c", script, *arguments, "--port")


def api(folder, workers=1, **env):
    return Server(folder, (*PLAYTHROUGH, "api", "--workers", str(workers), "--port"), **env)


def dashboard(folder, **env):
    return Server(folder, (*PLAYTHROUGH, "--port"), **env)


class ServerInAThread(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class SlowProxy:
    """Stands before one of our servers, and holds back all that it sends by `delay` seconds."""

    def __init__(self, port, delay):
        self.port, self.delay = port, delay
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.stopped, self.writers = threading.Event(), []

    async def run(self):
        async with await asyncio.start_server(self.serve, sock=self.listener):
            await asyncio.to_thread(self.stopped.wait)

    async def serve(self, from_client, to_client):
        with closing(to_client), suppress(OSError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
            await asyncio.gather(
                self.pass_on(from_client, to_server, 0),
                self.pass_on(from_server, to_client, self.delay),
            )

    def drop_connections(self):
        for writer in self.writers:
            with suppress(OSError):
                writer.get_extra_info("socket").shutdown(socket.SHUT_RDWR)

    async def pass_on(self, reader, writer, delay):
        self.writers.append(writer)
        with closing(writer):
            while chunk := await reader.read(1 << 24):
                await asyncio.sleep(delay)
                writer.write(chunk)

    def __enter__(self):
        threading.Thread(target=asyncio.run, args=(self.run(),), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopped.set()
