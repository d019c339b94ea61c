import gzip
import io
import json
import tarfile
import zipfile

import compressed_rtf
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks.limit_cases.compound_files import (
    compound_file,
    msg,
    record,
    text_cell,
    with_endless_table,
    xls,
)
from envcore.envs.email.files import mbox
from envcore.envs.email.files.collection import import_mail, preview_mail
from envcore.envs.email.files.reader import ReadOptions
from envcore.formats.inputs import archive_limits
from envcore.formats.inputs.sources import MEGABYTE, Source, sources_at
from tests.support import SAMPLES, needs_samples


def message(number, body):
    return (
        f"From: Person {number} <p{number}@example.com>\nTo: desk@example.org\n"
        f"Subject: Note {number}\nMessage-ID: <n{number}@example.com>\n\n{body}\n"
    ).encode()


SEPARATOR = b"From - Mon Mar  1 09:00:00 2027\n"
ONE, TWO = message(1, "One"), message(2, "Two")
MBOX = SEPARATOR + ONE + b"\n" + SEPARATOR + TWO
BOTH = [("Note 1", "p1@example.com", "One"), ("Note 2", "p2@example.com", "Two")]
ROWS = [("subject", "from", "text"), *BOTH]
PLIST = b'<?xml version="1.0"?>\n<!DOCTYPE plist PUBLIC "a" "b">\n<plist><dict/></plist>\n'


def csv(rows):
    quoted = (",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    return "\r\n".join(quoted).encode()


def jsonl(rows):
    return "\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]).encode()


def xlsx(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def tarred(files):
    saved = io.BytesIO()
    with tarfile.open(fileobj=saved, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return saved.getvalue()


def with_last_entry(archive, offset, value):
    """Overwrites a field of the last entry in a zip's directory."""
    at = archive.rindex(b"PK\1\2") + offset
    return archive[:at] + value + archive[at + len(value) :]


def preview(name, content):
    return preview_mail([Source.of_bytes(name, content)], ReadOptions())


def gist(found):
    fields = ("subject", "sender", "email_text")
    return [tuple(email.content.get(field, "") for field in fields) for email in found.emails]


def said(notes):
    return " ".join(map(str, notes.values()))


RAW_ROWS = [("file", "message"), ("a/1.", ONE.decode()), ("a/2.", TWO.decode())]
SAME_MAIL = {
    "cr.mbox": MBOX.replace(b"\n", b"\r"),
    "doubled.mbox": MBOX.replace(b"\n", b"\r\r\n"),
    "mixed.mbox": MBOX.replace(b"\n", b"\r", 8),
    "inbox.mbox.gz": gzip.compress(MBOX),
    "joined.gz": gzip.compress(SEPARATOR + ONE) + gzip.compress(SEPARATOR + TWO),
    "tickets.CSV.GZ": gzip.compress(csv(ROWS)),
    "x.jsonl.gz": gzip.compress(jsonl(ROWS)),
    "table.gz": gzip.compress(csv(ROWS)),
    "lines.2027.gz": gzip.compress(jsonl(ROWS)),
    "book.gz": gzip.compress(xlsx(ROWS)),
    "apple.zip": zipped({"X.mbox/": "", "X.mbox/mbox": MBOX, "__MACOSX/X.mbox/._mbox": "\0"}),
    "maildir.zip": zipped({"m/cur/1.host:2,S": ONE, "m/.Sent/cur/2.host": TWO}),
    "kinds.zip": zipped({"a.msg": msg({0x1000: "One"}), "b.emlx": b"9\n" + TWO + PLIST}),
    "tables.zip": zipped({"a.csv": csv(ROWS[:2]), "b.xlsx": xlsx(ROWS[::2])}),
    "nested.zip": zipped({"a.eml.gz": gzip.compress(ONE), "b.zip": zipped({"../b.eml": TWO})}),
    "plain.tar": tarred({"From a.eml": ONE, "./b.eml": TWO}),
    "mail.tgz": gzip.compress(tarred({"a.eml": ONE, "._a.eml": b"\0", "b.eml": TWO})),
    "old.xls": xls(
        b"".join(text_cell(*divmod(n, 3), n) for n in range(9)),
        [cell for row in ROWS for cell in row],
    ),
    "raw.csv": csv(RAW_ROWS),
    "raw.xlsx": xlsx(RAW_ROWS),
    "raw.jsonl": jsonl([("file", "Raw Message"), *RAW_ROWS[1:]]),
}


@pytest.mark.parametrize("name", SAME_MAIL)
def test_mail_is_the_same_however_it_is_packed(name):
    found = preview(name, SAME_MAIL[name])
    unused = ["Columns that were left out: 'file'."] * name.startswith("raw")
    assert (gist(found), found.report.skipped, list(found.report.warnings)) == (BOTH, {}, unused)


@needs_samples
@pytest.mark.parametrize(
    ("name", "count"),
    [("cr-only.mbox", 2), ("takeout.zip", 2), ("raw-messages.csv", 2), ("apple.emlx", 1)],
)
def test_a_reported_file_is_read_rightly(name, count):
    found = preview_mail(sources_at([SAMPLES / "reported" / name]), ReadOptions())
    assert gist(found) == BOTH[:count]


@given(
    name=st.sampled_from(sorted(SAME_MAIL)),
    place=st.floats(0, 1),
    noise=st.binary(max_size=4),
    cut=st.booleans(),
)
def test_a_damaged_file_never_crashes_the_reader(name, place, noise, cut):
    content = SAME_MAIL[name]
    at = int(place * len(content))
    found = preview(name, content[:at] + noise + (b"" if cut else content[at + len(noise) :]))
    assert found.emails or found.report.skipped


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_merged_title_above_a_sheet_changes_nothing():
    book, saved = openpyxl.load_workbook(io.BytesIO(xlsx([("Tickets",), *ROWS]))), io.BytesIO()
    book.active.merge_cells("A1:C1")
    book.save(saved)
    assert gist(preview("a.xlsx", saved.getvalue())) == BOTH


def test_stray_members_are_named_and_fail_nothing(store):
    strays = {"index.html": "<p>", "a.docx": zipped({"[Content_Types].xml": "<a/>"}), ".x.eml": ONE}
    archive = zipped({"Mail/All.mbox": MBOX + SEPARATOR + b"Junk: 1\n", "b.csv": "text\n"} | strays)
    report = import_mail(store, [Source.of_bytes("a.zip", archive)], "mine")
    assert (report.added, report.skipped_count, report.failed) == (2, 5, False)
    for place in ("Mail/All.mbox, message 3", "b.csv", *strays):
        assert f"a.zip, {place}" in said(report.skipped)


def test_a_maildir_on_disk_keeps_its_dotted_folders(tmp_path):
    for name, content in {"cur/1": ONE, ".Sent/cur/2": TWO, ".git/HEAD": message(3, "x")}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(content)
    assert sorted(gist(preview_mail(sources_at([tmp_path]), ReadOptions()))) == BOTH


PAIR = {"a.eml": ONE, "b.eml": TWO}


@pytest.mark.parametrize(
    ("name", "content", "added", "cause"),
    [
        ("a.zip", zipped(PAIR)[:-30], 0, "damaged"),
        ("a.zip", b"<html>Sign in", 0, "damaged"),
        ("a.zip", zipped(PAIR, zipfile.ZIP_STORED).replace(b"Two", b"Tow"), 1, "a.zip, b.eml"),
        ("a.zip", with_last_entry(zipped(PAIR), 8, b"\1"), 1, "encrypted"),
        ("a.zip", with_last_entry(zipped(PAIR), 10, b"\x09"), 1, "method"),
        ("a.mbox.gz", gzip.compress(MBOX)[:-12], 0, "cut off"),
        ("a.tar", tarred(PAIR)[:1030], 1, "breaks off"),
        ("a.tar", tarred(PAIR)[:1560], 1, "a.tar, b.eml"),
        ("a.msg", msg({0x1000: "One"})[:1100], 0, "cannot be opened"),
        ("a.msg", with_endless_table(msg({})), 0, "table of sectors is too large"),
        ("a.xls", with_endless_table(xls(b"")), 0, "table of sectors is too large"),
        ("a.xls", xls(record(0x00E5)), 0, "cannot be opened as a spreadsheet"),
        ("a.doc", compound_file({"WordDocument": b"Hello"}), 0, "not an Outlook message"),
        ("a.msg", msg({0x001A: "IPM.Contact"}), 0, "contact"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_fails_with_a_sentence(store, name, content, added, cause):
    report = import_mail(store, [Source.of_bytes(name, content)], "mine")
    assert (report.added, report.failed) == (added, True)
    assert cause in said(report.skipped)


ZEROS = bytes(2 * MEGABYTE)
SMALL = b"\1\0\0\0"


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.zip", zipped({"a.eml": ONE, "b": ZEROS}), "1 MB"),
        ("a.zip", zipped({"a.eml": ONE, "b.gz": gzip.compress(ZEROS)}), "1 MB"),
        ("a.zip", zipped({"a.eml": ONE, "b.xlsx": zipped({"xl/a.xml": ZEROS})}), "1 MB"),
        ("a.mbox.gz", gzip.compress(MBOX + ZEROS)[:-4] + SMALL, "1 MB"),
        ("a.xlsx", with_last_entry(zipped({"xl/a.xml": ZEROS}), 24, SMALL), "1 MB"),
        ("a.zip", zipped({f"{n}.eml": ONE for n in range(6)}), "5 files"),
        ("a.tar", tarred({f"{n}.eml": ONE for n in range(6)}), "5 files"),
        ("a.zip", zipped({"a.zip": zipped(PAIR), "b.zip": zipped(PAIR)}), "5 files"),
        (
            "a.zip",
            zipped(PAIR | {"c.zip": zipped({"d.gz": gzip.compress(SAME_MAIL["mail.tgz"])})}),
            "4 deep",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_is_imported_from_a_file_past_a_limit(monkeypatch, name, content, limit):
    monkeypatch.setattr(archive_limits, "MAX_UNPACKED_BYTES", MEGABYTE)
    monkeypatch.setattr(archive_limits, "MAX_MEMBERS", 5 if "files" in limit else 50)
    found = preview(name, content)
    assert (found.emails, found.report.skipped_count) == ([], 1)
    assert f"limit of {limit}" in said(found.report.skipped)
    assert "Unpack it yourself" in said(found.report.skipped)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\r\r\n"])
def test_an_mbox_splits_wherever_a_chunk_ends(monkeypatch, end):
    for size in range(1, 40):
        monkeypatch.setattr(mbox, "_CHUNK_BYTES", size)
        assert gist(preview("a.mbox", MBOX.replace(b"\n", end))) == BOTH


NEAR_SEPARATORS = st.tuples(
    st.sampled_from([b"\n", b"\r", b"\n\xef\xbb\xbf", b"\xbf", b"\n>"]),
    st.just(b"From "),
    st.lists(st.sampled_from([b"a", b" ", b"\t", b"\v", b"\xa0", b"\x85", b"9:00", b"9:0"])).map(
        b"".join
    ),
    st.sampled_from([b"\n", b"\r", b"\r\n", b"\r\r\n", b"\n\n", b"\r\r"]),
    st.sampled_from([b"To:", b"x_1.-:", b"To", b"1:", b"T\xe9:"]),
).map(b"".join)


@given(NEAR_SEPARATORS)
def test_only_text_with_a_separator_is_searched_slowly(text):
    is_searched = mbox._HOLDS_SEPARATOR.isinstance_python(text.decode("latin-1"))
    assert is_searched == bool(mbox._SEPARATOR.search(text))


def test_escaped_lines_lose_one_mark_wherever_a_chunk_ends(monkeypatch):
    content = SEPARATOR + message(1, ">From a\n>>From b\nc >From d\n>Fromage")
    for size in range(1, 12):
        monkeypatch.setattr(mbox, "_CHUNK_BYTES", size)
        assert gist(preview("a.mbox", content))[0][2] == "From a\n>From b\nc >From d\n>Fromage"


def test_bare_crs_give_the_same_email_and_id():
    content = SEPARATOR + message(1, "One\n\n>From Ann")
    assert preview("a", content.replace(b"\n", b"\r")).emails == preview("a", content).emails
    assert preview("a.eml", ONE.replace(b"\n", b"\r")).emails == preview("a.eml", ONE).emails


def test_a_stray_cr_in_the_text_of_other_mail_is_kept():
    assert gist(preview("a.eml", message(1, "One\rNote: two")))[0][2] == "One\rNote: two"


@pytest.mark.parametrize(
    "content",
    [
        b"%d      \n" % len(ONE) + ONE + PLIST,
        (b"%d\n" % len(ONE) + ONE + PLIST).replace(b"\n", b"\r\n"),
        b"%d\n" % len(ONE) + ONE,
        b"20\n" + ONE,
        b"20\n" + ONE + PLIST,
        b"%d\n" % (len(ONE) + 9) + ONE + PLIST,
        b"%d\n" % len(ONE + PLIST) + ONE + PLIST,
        b"99999\n" + ONE + PLIST[:-9],
    ],
    ids=range(8),
)
def test_an_emlx_is_its_message_alone(content):
    assert preview("1.partial.emlx", content).emails == preview("a.eml", ONE).emails


def test_an_emlx_keeps_a_property_list_that_its_text_quotes():
    quoting = message(1, PLIST.decode() + "Is this right?")
    for length, tail in ((len(quoting), PLIST), (7, PLIST), (len(quoting), b"")):
        found = preview("1.emlx", b"%d\n" % length + quoting + tail)
        assert found.emails == preview("a.eml", quoting).emails


def test_an_emlx_that_is_cut_off_says_so():
    assert "cut off" in said(preview("1.emlx", b"999\n" + ONE).report.warnings)


RTF = rb"{\rtf1\ansi\ansicpg1251 \'c4\'e0\par \u-10179?\u-8704?}"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (msg({0x1000: "Zoë 😀", 0x1013: b"<p>Other"}), "Zoë 😀"),
        (msg({0x1000: "Привет", 0x3FFD: 1251}, "cp1251"), "Привет"),
        (msg({0x1000: "日本語", 0x3FDE: 50220}, "cp932"), "日本語"),
        (msg({0x1013: "<p>Łódź</p>".encode("iso8859_2"), 0x3FDE: 28592}), "Łódź"),
        (msg({0x1013: "<p>Zoë</p>".encode(), 0x3FDE: 65001}), "Zoë"),
        (msg({0x1009: compressed_rtf.compress(RTF)}), "Да\n😀"),
        (msg({0x1000: "One", 0x0C1F: "/O=A/CN=P@1", 0x5D01: "p1@example.com"}), "One"),
        (ONE, "One"),
    ],
    ids=range(8),
)
def test_an_outlook_message_gives_its_text(content, text):
    found = preview("a.msg", content)
    assert (gist(found), found.report.warnings) == ([("Note 1", "p1@example.com", text)], {})
    assert found.emails[0].content["sender_name"] == "Person 1"


def test_an_outlook_message_names_its_attachments():
    (email,) = preview("a.msg", msg({0x1000: "One"}, attachments=["é.pdf", "b.png"])).emails
    assert email.content["attachments"] == ["é.pdf", "b.png"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(msg({0x1009: b"broken" * 9}), "RTF"), (msg({0x1000: "Zoë"}, "cp1252"), "character set")],
    ids=["rtf", "undeclared"],
)
def test_doubtful_outlook_text_is_named(content, cause):
    assert cause in said(preview("a.msg", content).report.warnings)


LATIN = "Content-Type: text/plain; charset=iso-8859-1\n"
QUOTED = "Content-Transfer-Encoding: quoted-printable\n"


@pytest.mark.parametrize(
    "rest",
    [
        "\nCafé à",
        f"{LATIN}\nCafé à",
        f"{LATIN}{QUOTED}\nCaf=E9 =\n=E0",
        f"{LATIN}{QUOTED}\nCaf=E9 à",
        "Content-Type: text/html\n\n<p>Café &agrave;</p>",
        f"Content-Type: multipart/mixed; boundary=b\n\n--b\n{LATIN}\nCafé à\n--b--\n",
        "MIME-Version: 1.0\nX-To: Ann,\nBo\nMessage-ID: <1@example.com>\n\nCafé à",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_message_in_a_cell_is_decoded_and_keeps_its_rows_id_and_labels(rest, end):
    cell = f"From: Zoë <zoe@example.com>\nSubject: =?utf-8?q?Ol=C3=A1?=\n{rest}".replace("\n", end)
    found = preview("a.jsonl", jsonl([("id", "body", "category"), ("7", cell, "billing")]))
    assert (gist(found), found.report.warnings) == ([("Olá", "zoe@example.com", "Café à")], {})
    (email,) = found.emails
    assert (email.key, email.content["sender_name"]) == ("7", "Zoë")
    assert email.gold == {"category": "billing"}


@pytest.mark.parametrize(
    "text",
    [
        "Subject: Refund\n\nPlease pay me back.",
        "Note: call first\nDate: Monday\n\nThanks",
        "From: Paris\nTo: Rome\nDate: 3 May\nSubject: Seats\n\nIs it free?",
        "From: a@example.com\nSubject: Form\nOrder: 17\n\nWhere is it?",
        "From: a@example.com\nSent: Monday\nSubject: Hi\n\nPasted from Outlook",
        "From: a@example.com\nSubject: Hi\nNo empty line here",
        "Content-Type: text/html\nDate: Monday\n\nis what your server says",
        "I got this:\n\n" + ONE.decode().strip(),
    ],
)
def test_text_that_only_looks_like_a_message_loses_nothing(text):
    assert gist(preview("a.csv", csv([("message",), (text,)]))) == [("", "", text)]


def test_a_message_that_somebody_else_pasted_stays_whole():
    row = ("Is this real?", "ann@example.org", ONE.decode().strip())
    assert gist(preview("a.csv", csv([ROWS[0], row]))) == [row]


def test_plain_text_in_a_column_of_raw_messages_is_kept_with_a_warning():
    found = preview("a.csv", b"rfc822\nHello\n")
    assert gist(found) == [("", "", "Hello")]
    assert "plain text" in said(found.report.warnings)
