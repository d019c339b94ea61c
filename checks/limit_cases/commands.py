"""The commands that the cases run, and what has to be there before them."""

from contextlib import ExitStack
from pathlib import Path

from checks.limit_cases.running import run
from checks.limit_cases.writing import written

SERVERS = ExitStack()
"""Those that the current case has started."""


def mail(*files):
    return ["import", "mail", *files, "--name", "new"]


def tasks(text):
    return ["import", "tasks", written("task.yaml", text), "--name", "new"]


def events(text):
    return ["import", "calendar", written("calendar.ics", text), "--name", "new"]


def log(file):
    return ["import", "episodes", file]


def label_file(text):
    _with_emails(1)
    return ["label-set", "load", "old", written("labels.yaml", text)]


def labels(file, emails=1):
    _with_emails(emails)
    return ["import", "labels", file, "--name", "old"]


def server_added(server):
    return ["server", "add", "big", f"http://127.0.0.1:{SERVERS.enter_context(server).server_port}"]


def server_played(server, steps=5):
    _prepare(*server_added(server))
    agent = ["--agent", "random", "--episodes", "1", "--max-steps", str(steps)]
    return ["eval", "--env", "openenv:big", *agent]


def _with_emails(count):
    rows = "".join(f"e{n},Where is order {n}?\n" for n in range(count))
    _prepare("import", "mail", written("old.csv", f"id,text\n{rows}"), "--name", "old")


def _prepare(*arguments):
    if (result := run(Path.cwd(), *arguments)).status:
        raise RuntimeError(result.said)
