import json

import pytest

import envcore
from envcore.envs.email.files.collection import export_mail, import_mail
from envcore.formats.inputs.sources import Source, sources_at
from tests.support import ANSWER, SAMPLES, needs_samples

pytestmark = needs_samples
EXPECTED = (
    json.loads((SAMPLES / "mail/expected.json").read_text(encoding="utf-8"))["files"]
    if SAMPLES.is_dir()
    else {}
)


def collapsed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_mail_file_imports_as_expected(store, name):
    expected = EXPECTED[name]
    report = import_mail(store, sources_at([SAMPLES / "mail" / name]), "real")
    assert (report.added, report.skipped) == (expected["message_count"], {})
    assert bool(report.warnings) == ("lenient" in expected)
    for line, message in zip(export_mail(store, "real"), expected["messages"], strict=True):
        email = json.loads(line)
        assert email["sender"] == message["sender"]
        assert email.get("attachments", []) == message["attachment_names"]
        assert collapsed(message["body_contains"] or "") in collapsed(email["email_text"])
        assert bool(email["email_text"]) == bool(message["body_contains"])
        assert "lenient" in expected or email["subject"] == collapsed(message["subject"])
        assert "sender_name" not in message or email["sender_name"] == message["sender_name"]


def test_the_folder_imports_once_and_its_export_imports_the_same(store):
    sources = sources_at([SAMPLES / "mail"])
    count = sum(file["message_count"] for file in EXPECTED.values())
    first, again = import_mail(store, sources, "real"), import_mail(store, sources, "real")
    assert (first.added, first.failed, again.added, again.present) == (count, False, 0, count)
    exported = "".join(export_mail(store, "real"))
    import_mail(store, [Source.of_bytes("copy.jsonl", exported.encode())], "copy")
    assert "".join(export_mail(store, "copy")) == exported


@pytest.mark.parametrize(
    ("name", "added", "skipped"),
    [("banking77_slice.csv", 200, 0), ("cfpb_complaints_slice.csv", 61, 139)],
)
def test_a_public_table_imports_and_plays_ungraded(store, name, added, skipped):
    report = import_mail(store, sources_at([SAMPLES / "tables" / name]), "table")
    assert (report.added, report.skipped_count, report.failed) == (added, skipped, False)
    env = envcore.make("email")
    env.reset(collection="table")
    replies = [env.step(ANSWER) for _ in range(5)]
    assert {(reply.reward, reply.info["graded"]) for reply in replies} == {(0, False)}
    assert (replies[-1].done, replies[-1].info["score"]) == (True, None)
