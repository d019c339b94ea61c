"""A real Radicale, set up from the files that the manual points to, and a proxy that can fail."""

import base64
import http.client
import json
import shutil
import sys
import time
from http.server import BaseHTTPRequestHandler

import httpx

from tests.servers import Server, ServerInAThread
from tests.support import ROOT

PASSWORDS = {name: f"{name}-s3cr3t" for name in ("acting", "colleagues", "strangers")}


class Radicale(Server):
    def __init__(self, folder, *options):
        shutil.copytree(ROOT / "docs" / "radicale", folder, dirs_exist_ok=True)
        (folder / "users").write_text("".join(f"{n}:{p}\n" for n, p in PASSWORDS.items()))
        super().__init__(folder, ready="/.web/")
        hosts = f"--server-hosts=127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "radicale", "--config=config", hosts, *options]

    def request(self, user, method, path, **options):
        return httpx.request(method, self.url + path, auth=(user, PASSWORDS[user]), **options)

    def calendars(self):
        root = self.folder / "collections" / "collection-root"
        return sorted(str(path.relative_to(root)) for path in root.glob("[!.]*/[!.]*"))

    def events(self):
        """Their files, without the entries that say who holds a calendar."""
        root = self.folder / "collections" / "collection-root"
        return sorted(f for f in root.glob("*/*/*.ics") if f.name != "playthrough-claim.ics")

    def held(self):
        root = self.folder / "collections" / "collection-root"
        return [f for f in root.glob("*/*/playthrough-claim.ics") if ":Free" not in f.read_text()]


def write_settings(path, url, acting=None, calendars=None, **more):
    accounts = {name: {"username": name, "password": p} for name, p in PASSWORDS.items()}
    sections = {"": {"url": url, "requests_per_second": 1000, **more}, **accounts}
    sections["acting"] = acting or accounts["acting"]
    for name, paths in (calendars or {}).items():
        sections[name]["calendars"] = paths
    path.write_text(
        "".join(
            f"[{name}]\n" * bool(name)
            + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
            for name, keys in sections.items()
        )
    )
    return str(path)


class Gateway(ServerInAThread):
    """Takes one bearer token, as a gateway before a server would. `trouble` hits the next PUT."""

    TOKEN = "bearer-s3cr3t"

    def __init__(self, port):
        super().__init__(_Forwarder)
        self.behind, self.trouble = port, None
        self.url = f"http://127.0.0.1:{self.server_port}"


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body, headers = (
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
            dict(self.headers),
        )
        trouble = self.server.trouble if self.command == "PUT" else None
        if trouble:
            self.server.trouble = None
        if headers.get("Authorization") == f"Bearer {Gateway.TOKEN}":
            login = base64.b64encode(f"acting:{PASSWORDS['acting']}".encode())
            headers["Authorization"] = f"Basic {login.decode()}"
        status, reply_headers, content = trouble, [("Retry-After", "1")], b""
        if not isinstance(trouble, int):
            behind = http.client.HTTPConnection("127.0.0.1", self.server.behind)
            behind.request(self.command, self.path, body, headers)
            reply = behind.getresponse()
            status, reply_headers, content = reply.status, reply.getheaders(), reply.read()
        if trouble == "stored, but no reply":
            time.sleep(3)
            return
        self.send_response(status)
        for header in reply_headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def __getattr__(self, name):
        return self.forward if name.startswith("do_") else super().__getattribute__(name)

    def log_message(self, *arguments):
        pass
