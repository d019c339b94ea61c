"""A PostgreSQL cluster of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg

from envcore.store.store import Store
from tests.servers import free_port


def programs():
    """Debian keeps them off the path."""
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return initdb and Path(initdb).parent


class Postgres:
    def __enter__(self):
        self.folder, self.port, self.numbers = Path(tempfile.mkdtemp()), free_port(), count()
        # It refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "--auth=trust", "--username=tests", "--encoding=UTF8", "--no-sync")
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "log")
        Store(self.new_database("template0", "migrated")).close()
        return self

    def __exit__(self, *error):
        self.run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self.folder)

    def run(self, program, *arguments):
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def new_database(self, template="migrated", name=None):
        base, name = (
            f"postgresql://tests@127.0.0.1:{self.port}",
            name or f"test{next(self.numbers)}",
        )
        with psycopg.connect(f"{base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{base}/{name}"


class PgBouncer:
    """Pools by transaction, with so few connections that clients have to share them."""

    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")

    def __init__(self, cluster):
        self.cluster, self.port = cluster, free_port()

    def __enter__(self):
        folder = self.cluster.folder
        (folder / "users").write_text('"tests" ""')
        settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "trust",
            "auth_file": folder / "users",
            "pool_mode": "transaction",
            "default_pool_size": 3,
            "server_round_robin": 1,
        }
        lines = ["[databases]", f"* = host=127.0.0.1 port={self.cluster.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        command = [self.program, "--quiet", folder / "pgbouncer.ini"]
        self.process = subprocess.Popen(command, user=self.cluster.user, cwd=folder)
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            time.sleep(0.02)
        raise RuntimeError("PgBouncer did not start.")

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def before(self, url):
        return url.replace(f":{self.cluster.port}/", f":{self.port}/")
