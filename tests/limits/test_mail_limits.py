"""Each limit on mail and tables lets input up to it in, and names itself to input past it."""

import gzip
import io
import json
import struct
import tarfile

import pytest

from checks.limit_cases.compound_files import (
    SLOW_RTF,
    msg,
    packed_rtf,
    record,
    stored_rtf,
    text_cell,
    xls,
)
from checks.limit_cases.writing import MEGABYTE, message, ods, xlsx
from envcore.envs.email.files import eml, html_text, labels, mbox, rtf_text
from envcore.envs.email.files.collection import import_mail
from envcore.formats.inputs import (
    archive_limits,
    compound_files,
    tables,
    workbook_limits,
    xls_limits,
)
from envcore.formats.inputs.sources import Source
from tests.logs import reasons


def source(name, content):
    return Source.of_bytes(name, content if isinstance(content, bytes) else content.encode())


def html(body):
    return "a.eml", message(1, body, "text/html")


def multiparts(count, kind="multipart/mixed"):
    part = f"--b\nContent-Type: {kind}; boundary=c\n\n--c\n\nHi\n--c--\n"
    return "a.eml", message(1, part * (count - 1) + "--b--", "multipart/mixed; boundary=b")


def tar(name_length):
    member, content = tarfile.TarInfo("a" * name_length + ".eml"), message(1).encode()
    member.size = len(content)
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return "a.tar", saved.getvalue()


def sheet(rows, text="Hi", far=""):
    cells = "".join(f'<row><c t="s"><v>{min(n, 1)}</v></c></row>' for n in range(rows + 1))
    return "a.xlsx", xlsx(cells + far, ["text", text])


def far_cell(place):
    return sheet(1, far=f'<row><c r="{place}"><v>1</v></c></row>')


def old_sheet(rows=1, text="Hi", more=b"", sheets=1, name="a.xls"):
    """A long text that no cell uses comes first, so the others are found only past its pieces."""
    cells = b"".join(text_cell(n, 0, 1 + min(n, 1)) for n in range(rows + 1))
    return name, xls(cells + more, ["a" * 20_000, "text", text], sheets)


def numbers_up_to(column):
    """One record for the cells of row 100."""
    return record(0x00BD, struct.pack(f"<HH{6 * column}xH", 99, 0, column - 1))


def in_mbox(body):
    return "a.mbox", f"From - Mon Mar  1 09:00:00 2027\n{message(1, body)}"


# For each: how to make it, a size that is read, one that is not, and the words of the refusal.
CASES = {
    "headers": (lambda n: ("a.eml", f"X: {'a' * n}\n{message(1)}"), 10**6, MEGABYTE, "1 MB"),
    "lines": (lambda n: ("a.eml", message(1, "Hi" + "\n" * n)), 9995, 9996, "10,000 lines"),
    "escaped lines": (lambda n: in_mbox(">From \n" * n), 9995, 9996, "10,000 lines"),
    "bare CRs": (lambda n: in_mbox("\r--" * n), 10_000, 10_001, "10,000 lines"),
    "HTML's depth": (lambda n: html("<font>" * (n - 2) + "Hi"), 250, 251, "250 levels deep"),
    "HTML": (lambda n: html(f'Hi<img src="{"a" * n}">Bye'), 9_999_000, 10**7, "10,000,000 bytes"),
    "MSG headers": (lambda n: ("a.msg", msg({0x007D: "a" * n})), 500_000, 600_000, "1 MB"),
    "MSG names": (lambda n: ("a.msg", msg({}, attachments=["a" * 50_000] * n)), 10, 11, "1 MB"),
    "MSG parts": (lambda n: ("a.msg", msg({}, attachments=["a"] * n)), 47, 48, "100 parts"),
    "MSG text": (lambda n: ("a.msg", msg({0x1000: "Hi" + " " * n})), 10**6, 6 * 10**6, "200,000"),
    "packed RTF": (lambda n: ("a.msg", msg({0x1009: stored_rtf(b"a" * n)})), 9, MEGABYTE, "1 MB"),
    "RTF": (lambda n: ("a.msg", msg({0x1009: packed_rtf(n)})), 9000, 11_000, "Its RTF is over"),
    "multiparts": (multiparts, 1000, 1001, "1,000 multipart"),
    "encoded types": (lambda n: multiparts(n, "=?utf-8?q?multipart/a?="), 9, 1001, "multipart"),
    "tags": (lambda n: html("<br>a" * n), 5000, 5001, "5,000 tags"),
    "padded table": (
        lambda n: html(f"<table><tr><td>{'a' * 20_000}{'<tr><td>b' * n}"),
        *(100, 2000, "25,000,000"),
    ),
    "tables side by side": (
        lambda n: html(f"<table><tr><td>{'a' * 20_000}{'<tr><td>b' * 350}</table>" * n),
        *(1, 4, "25,000,000"),
    ),
    "margins": (lambda n: html('<p style="margin-top: 99999em">a' * n), 2, 300, "25,000,000"),
    "indents": (
        lambda n: html('<pre style="padding-left: 99999em">' + "a\n" * n),
        *(2, 300, "25,000,000"),
    ),
    "sender": (lambda n: ("a.csv", f"text,from\nHi,{'a' * n}"), 100, 200_001, "sender is over"),
    "columns": (lambda n: ("a.csv", f"text\nHi{',' * (n - 1)}"), 16_384, 16_385, "16,384"),
    "cell": (lambda n: ("a.csv", f"text,x\nHi,{'a' * n}"), MEGABYTE, 10 * MEGABYTE + 1, "10 MB"),
    "row": (lambda n: ("a.csv", "text\nHi" + "," * n), 9, 11 * MEGABYTE, "row is over"),
    "row of many lines": (
        lambda n: ("a.csv", "text,x,y,z\nHi" + f',"{"a" * 4 * MEGABYTE}\n"' * n),
        *(1, 3, "row is over"),
    ),
    "far cell": (far_cell, "J100", "J101", "1,000 cells"),
    "shared text": (lambda n: sheet(n, "a" * 100_000), 2, 300, "20 MB"),
    "XLS far cell": (lambda n: old_sheet(more=text_cell(n, 9, 2)), 99, 100, "1,000 cells"),
    "XLS run of numbers": (lambda n: old_sheet(more=numbers_up_to(n)), 10, 11, "1,000 cells"),
    "XLS named XLSX": (lambda n: old_sheet(n, name="a.xlsx"), 999, 1000, "1,000 cells"),
    "XLS sheets": (lambda n: old_sheet(99, sheets=n), 10, 11, "1,000 cells"),
    "XLS shared text": (lambda n: old_sheet(n, "a" * 30_000), 2, 700, "20 MB"),
    "XLS records": (lambda n: old_sheet(more=record(0x0999) * n), 1900, 2000, "2,000 records"),
    "tar header": (tar, 1000, MEGABYTE, "name and attributes"),
}


@pytest.fixture(autouse=True)
def lower_limits(monkeypatch):
    """Of those that would take seconds to reach. `checks.input_limits` tries the real ones."""
    monkeypatch.setattr(eml, "MAX_LINES", 10_000)
    monkeypatch.setattr(html_text, "MAX_TAGS", 5000)
    monkeypatch.setattr(rtf_text, "MAX_RTF_BYTES", 10_000)
    monkeypatch.setattr(compound_files, "MAX_PARTS", 100)
    monkeypatch.setattr(xls_limits, "MAX_RECORDS", 2000)
    monkeypatch.setattr(tables, "MAX_ROW_BYTES", 10 * MEGABYTE + 100)
    monkeypatch.setattr(workbook_limits, "MAX_CELLS", 1000)
    monkeypatch.setattr(archive_limits, "MAX_UNPACKED_BYTES", 20 * MEGABYTE)


@pytest.mark.parametrize(("make", "within", "past", "words"), CASES.values(), ids=CASES)
def test_a_limit(store, make, within, past, words):
    refused = import_mail(store, [source(*make(past))], "new")
    assert (refused.added, refused.failed) == (0, True)
    assert any(words in reason for reason in refused.skipped), refused.skipped
    assert import_mail(store, [source(*make(within))], "new").added


def test_a_repeated_ods_cell_counts_each_time(store):
    (reason,) = import_mail(store, [source("a.ods", ods("text", 101, 10))], "new").skipped
    assert "1,000 cells" in reason


def test_rtf_that_would_take_hours_is_given_up(store, monkeypatch):
    monkeypatch.setattr(rtf_text, "MAX_RTF_BYTES", MEGABYTE)
    monkeypatch.setattr(rtf_text, "MAX_RTF_SECONDS", 0.2)
    content = msg({0x1009: stored_rtf(SLOW_RTF)})
    (reason,) = import_mail(store, [source("a.msg", content)], "new").skipped
    assert "0.2 seconds" in reason


def test_a_long_paragraph_is_refused_before_it_is_laid_out():
    with pytest.raises(ValueError, match="200,000 characters"):
        html_text.visible_text(f"<b>{'a' * 1000}</b>" * 500)


def test_tables_inside_each_other_take_room_once(monkeypatch):
    monkeypatch.setattr(html_text, "MAX_LAID_OUT", 4_000_000)
    inner = f"<table><tr><td>{'a' * 10_000}{'<tr><td>b' * 300}</table>"
    assert html_text.visible_text("<table><tr><td>" * 4 + inner).count("b") == 300


def test_the_rows_after_a_long_one_are_read_and_keep_their_numbers(store):
    report = import_mail(store, [source("a.csv", f'text\n{"a" * 11 * MEGABYTE}\nHi\n"a"b')], "new")
    assert report.added == 1
    assert [group.examples[0][:14] for group in report.skipped.values()] == [
        "a.csv, line 2",
        "a.csv, lines 4",
    ]


@pytest.mark.parametrize("filling", ["a", "\n", "From \n"])
def test_the_messages_after_a_large_one_are_read(monkeypatch, filling):
    monkeypatch.setattr(mbox, "MAX_MESSAGE_BYTES", 100_000)
    messages = [message(1), message(2, filling * 600_000 + "\n."), message(3)]
    text = "".join(f"From - Mon Mar  1 09:00:00 2027\n{one}" for one in messages)
    found = list(mbox.split_mbox(io.BytesIO(text.encode())))
    assert found == [messages[0].encode(), None, messages[2].encode()]


def test_a_gzip_in_a_gzip_is_measured_by_itself(store):
    packed = gzip.compress(gzip.compress(b"text\n" + b"Hi\n" * 7 * MEGABYTE, 1))
    (reason,) = import_mail(store, [source("a.csv.gz.gz", packed)], "new").skipped
    assert "20 MB" in reason


def test_a_table_of_labels(store, monkeypatch):
    monkeypatch.setattr(labels, "MAX_DOCUMENT_BYTES", MEGABYTE)
    import_mail(store, [source("a.json", json.dumps([{"id": "e", "text": "Hi"}]))], "old")
    table = "email_id,annotator,priority\ne,Ann,high\n"
    refused = labels.import_labels(store, [source("a.csv", table + "\n" * MEGABYTE)], "old")
    assert reasons(refused.skipped) == {"It is over the limit of 1 MB for its format.": 1}
    assert labels.import_labels(store, [source("a.csv", table)], "old").added == 1
