"""Schemathesis on the API's own OpenAPI document: no request may get a 5xx."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from envcore import registry
from tests.servers import Server

HOOKS = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzz_hooks.py"))}
# Without a key, /baseline cannot spend one.
NO_MODEL = dict.fromkeys(
    ("OPENAI_API_KEY", "API_KEY", "HF_TOKEN", "OPENAI_BASE_URL", "API_BASE_URL"), ""
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schemathesis", default="schemathesis", help="The program to run.")
    parser.add_argument("--examples", default="50", help="For each operation.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **NO_MODEL) as server:
        for url in (server.url, *(f"{server.url}/envs/{name}" for name in registry.names())):
            command = [options.schemathesis, "run", f"{url}/openapi.json", "--url", url]
            command += ["--seed", "1", "--checks", "not_a_server_error", "--request-timeout", "120"]
            command += ["--max-examples", options.examples]
            if failed := subprocess.run(command, cwd=folder, env=os.environ | HOOKS).returncode:
                sys.exit(failed)


if __name__ == "__main__":
    main()
