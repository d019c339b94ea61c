"""Schemathesis on the API's own OpenAPI document: no request may get a 5xx."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.servers import Server

# The route plays hundreds of episodes, or a paid model; its refusals are in the route tests.
LEFT_OUT = "/baseline$"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schemathesis", default="schemathesis", help="The program to run.")
    parser.add_argument("--examples", default="50", help="For each operation.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        command = [options.schemathesis, "run", f"{server.url}/openapi.json", "--seed", "1"]
        command += ["--checks", "not_a_server_error", "--max-examples", options.examples]
        command += ["--exclude-path-regex", LEFT_OUT]
        sys.exit(subprocess.run(command, cwd=folder).returncode)


if __name__ == "__main__":
    main()
