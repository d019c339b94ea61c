import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from envcore.evaluation.agents.llm.configuration import models_file
from envcore.formats.task_files import read_task
from scripts import api_reference
from tests.servers import PLAYTHROUGH, Server
from tests.support import ROOT

AGENTS = ROOT / "docs" / "agents.md"
MODELS = ROOT / "docs" / "models.md"
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/*.md")),
    *ROOT.glob("data/*/README.md"),
]


def examples(language, pages=PAGES):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in pages
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        )
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(code, api_server):
    script = code.replace("http://127.0.0.1:8501", api_server.url)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.skipif(not shutil.which("sh"), reason="The examples are for a POSIX shell.")
@pytest.mark.parametrize("commands", examples("sh", [AGENTS, MODELS]))
def test_the_agents_pages_commands_store_episodes(commands, model, store, tmp_path):
    (own_agent,) = (
        e.values[0] for e in examples("python", [AGENTS]) if "def triage" in e.values[0]
    )
    (tmp_path / "my_agent.py").write_text(own_agent)
    script = commands.replace("http://127.0.0.1:8000/v1", model.url)
    subprocess.run(["sh", "-ec", script], check=True, cwd=tmp_path, env=with_our_command())
    assert store.listings.recent(1)[0].score is not None


def test_the_desktop_assistants_settings_start_a_server():
    (settings,) = (json.loads(e.values[0]) for e in examples("json", [AGENTS]))
    (server,) = settings["mcpServers"].values()
    ask = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_briefing"}}
    )
    reply = subprocess.check_output(
        [server["command"], *server["args"]], input=ask, text=True, env=with_our_command()
    )
    assert json.loads(reply)["result"]["data"]["observation"]["user"] == "alice@example.com"


def with_our_command():
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("text", examples("yaml", [ROOT / "docs" / "task-files.md"]))
def test_the_example_task_is_sound(text):
    assert read_task(text, "").name == "a broken lamp"


@pytest.mark.parametrize("text", examples("yaml", [MODELS]))
def test_the_example_models_file_is_read(text, tmp_path, monkeypatch):
    (tmp_path / "models.yaml").write_text(text)
    monkeypatch.setenv("PLAYTHROUGH_MODELS", str(tmp_path / "models.yaml"))
    prices = [models_file().price_of(f"llm@{name}:my-model") for name in models_file().endpoints]
    assert [price.output for price in prices] == [2, 0]


@pytest.mark.skipif(not shutil.which("sh"), reason="The examples are for a POSIX shell.")
@pytest.mark.parametrize(
    ("name", "made"), [("labelling", "gold.csv"), ("failures", "solved.jsonl"), ("demo", None)]
)
def test_a_walkthroughs_commands_run(name, made, tmp_path):
    for example in examples("sh", [ROOT / "docs" / f"walkthrough-{name}.md"]):
        (script,) = example.values
        if not re.fullmatch(r"playthrough( --.*)?\n", script):
            subprocess.run(["sh", "-ec", script], check=True, cwd=tmp_path, env=with_our_command())
            continue
        # It starts the dashboard. Here that stays on this machine, and on a free port.
        flags = script.replace("0.0.0.0", "127.0.0.1").split()[1:]
        store = os.environ["PLAYTHROUGH_DB"]
        with (
            Server(tmp_path, (*PLAYTHROUGH, *flags, "--port"), PLAYTHROUGH_DB=store) as server,
            server.client() as http,
        ):
            assert http.post("/reset").status_code == 200
    assert made is None or len((tmp_path / made).read_text().splitlines()) > 3


def test_the_python_reference_is_current():
    assert api_reference.PAGE.read_text(encoding="utf-8") == api_reference.reference()
