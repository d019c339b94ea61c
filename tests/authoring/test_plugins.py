import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution

import pytest

import envcore
from envcore import registry
from envcore.core.errors import PluginError
from tests.plugins import CODEBREAKER, changed, install, uninstall
from tests.servers import Server
from tests.support import ANSWER, ROOT

RED = {"first": "red", "second": "red", "third": "red"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (__init__.py, line 1)"),
        ("def (", "SyntaxError"),
        ("raise SystemExit('No key.')", "SystemExit: No key."),
        ("Codebreaker = 5", "should be a subclass of envcore.Game"),
        (changed("(Guess,)", "(Guess)"), "a tuple of envcore.Action subclasses"),
        (changed("    third: Colour", "    step: int"), "The field name step is taken"),
    ],
    ids=range(6),
)
def test_one_that_fails_to_load_is_named_and_the_rest_work(source, cause, plugins):
    install(plugins, "bad", source)
    install(plugins, "good")
    assert registry.names()[0] == "email"
    assert ("good" in registry.names(), list(registry.failures())) == (True, ["bad"])
    with pytest.raises(PluginError, match=f"bad cannot be loaded: .*{re.escape(cause)}"):
        envcore.make("bad")
    assert envcore.make("good").reset().observation == {"clues": []}


def test_a_plug_in_cannot_take_the_name_of_one_of_ours(plugins):
    install(plugins, "email")
    assert "current_email" in envcore.make("email").reset().observation
    assert "playthrough has one of that name" in registry.failures()["email (plugin_email)"]


def test_a_step_that_raises_changes_nothing_and_says_where(plugins, tmp_path):
    install(plugins, "bad", "1 / 0")
    line = "        if in_place == 3:"
    install(plugins, "odd", changed(line, f"        assert guess[0] != 'red'\n{line}"))
    with Server(tmp_path) as server, server.client() as http:
        assert "ZeroDivisionError" in http.post("/envs/bad/reset").json()["detail"]
        http.post("/envs/odd/reset", json={"seed": 1})
        assert "step raised AssertionError" in http.post("/envs/odd/step", json=RED).text
        reply = http.post("/envs/odd/step", json={**RED, "first": "blue"}).json()
        assert (reply["state"]["step_count"], len(reply["observation"]["clues"])) == (1, 1)


def test_every_export_works_with_it_and_after_it_is_removed(plugins, playthrough, tmp_path):
    def run(command):
        result = playthrough(*command.split(), fresh=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    install(plugins, "codes")
    run("eval --env codes --agent random --episodes 3")
    exports = [f"export episodes --format {kind}" for kind in ("playthrough", "csv", "sft", "atif")]
    before = list(map(run, exports))
    assert all("guess" in text for text in before)
    uninstall(plugins, "codes")
    assert list(map(run, exports[:2])) == before[:2]
    assert "guess" in run(exports[3])
    assert json.loads(run("verify --json"))["skipped"] == 3
    assert len(envcore.frames().episodes) == 3
    (tmp_path / "shared.jsonl").write_text(before[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYTHROUGH_DB", f"sqlite:///{tmp_path}/colleague.db")
        run("import episodes shared.jsonl")
        assert len(envcore.frames().episodes) == 3


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("9lives", "cannot name"),
        ("../up", "cannot name"),
        ("a-", "cannot name"),
        ("email", "taken"),
    ],
)
def test_new_refuses_a_name_that_would_not_work(name, words, playthrough, tmp_path):
    result = playthrough("new", name)
    assert (result.returncode != 0, words in result.stderr) == (True, True)
    assert not (tmp_path / name).exists()


def test_new_never_writes_over_work(playthrough, tmp_path):
    assert playthrough("new", "Word-game").returncode == 0
    game = tmp_path / "Word-game" / "src" / "playthrough_word_game" / "__init__.py"
    assert game.read_text() == CODEBREAKER
    game.write_text("mine")
    assert "exists already" in playthrough("new", "Word-game").stderr
    assert game.read_text() == "mine"


def test_the_product_works_with_only_the_email_environment(tmp_path):
    copy, others = tmp_path / "copy", [name for name in registry.names() if name != "email"]
    for name in ("envcore", "pages", "data"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns(*others))
    shutil.copy(ROOT / "app.py", copy)
    (record := copy / "playthrough-0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: playthrough\nVersion: 0\n")
    (entry,) = distribution("playthrough").entry_points.select(name="email")
    (record / "entry_points.txt").write_text(f"[{entry.group}]\nemail = {entry.value}\n")
    script = """if True:
        import importlib, pkgutil, envcore
        from envcore import registry
        assert "copy" in envcore.__file__ and registry.names() == ["email"]
        assert not registry.failures()
        for module in pkgutil.walk_packages(envcore.__path__, "envcore."):
            if "migrations" not in module.name and not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    """
    subprocess.run([sys.executable, "-c", script], cwd=copy, check=True)
    with Server(copy) as server, server.client() as http:
        http.post("/reset")
        assert http.post("/step", json=ANSWER).json()["state"]["step_count"] == 1
        assert http.post("/envs/calendar/reset").status_code == 404
