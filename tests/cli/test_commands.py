import json
import socket

import pytest

from tests.support import take_steps


def test_mail_goes_in_and_comes_out(playthrough, tmp_path):
    (tmp_path / "a.csv").write_text("ref,Notes,category\n7,Héllo,Sales\n8,,\n", encoding="utf-8")
    picks = ("--column", "text=Notes", "--column", "id=ref")
    result = playthrough("import", "mail", "a.csv", "--name", "mine", *picks, "--json")
    assert (result.returncode, json.loads(result.stdout)["added"]) == (0, 1)
    assert "line 3" in result.stderr
    email = json.loads(playthrough("export", "mail", "mine").stdout)
    assert email.items() >= {"email_id": "7", "email_text": "Héllo", "category": "sales"}.items()


def test_verify_names_the_doctored_step_of_an_imported_log(
    playthrough, service, tmp_path, monkeypatch
):
    take_steps(service, service.start("email", {}, "python").id, "oracle", expected=0)
    assert playthrough("verify").returncode == 0
    playthrough("export", "episodes", "-o", "log.jsonl")
    log = json.loads((tmp_path / "log.jsonl").read_text())
    log["steps"][3]["reward"] = 0.5
    (tmp_path / "log.jsonl").write_text(json.dumps(log))

    monkeypatch.setenv("PLAYTHROUGH_DB", f"sqlite:///{tmp_path}/elsewhere.db")
    counts = json.loads(playthrough("import", "episodes", "log.jsonl", "--json").stdout)
    assert (counts["episodes"], counts["steps"]) == (1, 5)
    result = playthrough("verify")
    assert result.returncode == 1
    assert "Step 4 differs in its reward" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import mail missing.csv --name a", "no file or folder missing.csv"),
        ("import mail kept.txt --name a --column Notes", "FIELD=NAME"),
        ("import mail kept.txt --name a --column colour=Notes", "not a field"),
        ("import mail kept.txt --name a --encoding klingon", "no text encoding"),
        ("export mail nothing -o kept.txt", "no collection 'nothing'"),
        ("export episodes nothing -o kept.txt", "no episode 'nothing'"),
        ("export episodes -o no/folder/a.jsonl", "No such file"),
        ("verify nothing", "no episode 'nothing'"),
    ],
)
def test_a_mistake_gets_a_sentence_and_loses_nothing(playthrough, tmp_path, arguments, cause):
    (tmp_path / "kept.txt").write_text("my notes")
    result = playthrough(*arguments.split())
    assert result.returncode == 1
    assert cause in result.stderr
    assert (tmp_path / "kept.txt").read_text() == "my notes"


def test_a_port_in_use_is_named(playthrough):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = playthrough("api", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "another --port" in result.stderr
