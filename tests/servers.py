"""Real server processes for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time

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
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                httpx.get(self.url + self.ready).raise_for_status()
                return self
            except httpx.HTTPError:
                time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=60, **options)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


def dashboard(folder, **env):
    return Server(folder, (*PLAYTHROUGH, "--port"), **env)
