"""Running the command in a process of its own, without importing everything again each time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from envcore.cli.main import main
from tests.servers import PLAYTHROUGH

PRELOADED = (
    "tests.commands",
    "envcore.evaluation.runs.batch",
    "envcore.envs.calendar",
    "envcore.envs.email.files.labels",
    "envcore.formats.logs.episode_import",
    "alembic.command",
)


def run_fresh(arguments, folder):
    return subprocess.run([*PLAYTHROUGH, *arguments], capture_output=True, text=True, cwd=folder)


def run_forked(arguments, folder):
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return run_fresh(arguments, folder)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(list(PRELOADED))
    with tempfile.TemporaryDirectory() as outputs:
        paths = Path(outputs, "out"), Path(outputs, "err")
        process = context.Process(
            target=as_the_command, args=(arguments, folder, dict(os.environ), paths)
        )
        process.start()
        process.join()
        return subprocess.CompletedProcess(
            arguments, process.exitcode, *(p.read_text() for p in paths)
        )


def as_the_command(arguments, folder, environment, paths):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(paths, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["playthrough", *arguments]
    main()
