"""Inputs past a limit: for each, words that its refusal must have, and how to make it."""

import json
import tarfile
from pathlib import Path

from checks.limit_cases.commands import (
    events,
    label_file,
    labels,
    log,
    mail,
    server_added,
    server_played,
    tasks,
)
from checks.limit_cases.compound_files import (
    SLOW_RTF,
    msg,
    packed_rtf,
    record,
    stored_rtf,
    text_cell,
    with_endless_table,
    xls,
)
from checks.limit_cases.writing import (
    MEGABYTE,
    chat,
    game,
    gzipped,
    http_server,
    ics,
    label_set,
    message,
    ods,
    span,
    task,
    written,
    xlsx,
    zipped,
)

_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
_MBOX = "From a@example.com Mon Mar  1 09:00:00 2027\n" + message(1)
_CHAT = '{"messages": [{"role": "user", "content": "'
_STEP = f"[STEP] step=1 action={'go' * 2000} reward=0.00 done=false error=null\n"
_FAR_CELL = '<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'
# A game that fails in a step leaves an errored episode, which must have no steps.
_ERRORED_EPISODE = ("documents", "episodes", "results", "extracts", "tally_lists")
_SAMPLE = {"id": 1, "epoch": 1, "input": "Go."}


def _nested_zips():
    content = message(1)
    for _ in range(20):
        content = zipped([("inner.zip", content)])
    return mail(written("mail.zip", content))


def _tar_with_a_long_name():
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 450 * MEGABYTE
    start = header.tobuf(tarfile.GNU_FORMAT).decode()
    return mail(gzipped("mail.tar.gz", start, "a", 450, "\0" * 1024))


def _of_2_gb(name):
    with Path(name).open("ab") as file:
        file.truncate(2000 * MEGABYTE)
    return name


def _maildir():
    Path("box/cur").mkdir(parents=True)
    _of_2_gb(written("box/cur/1", message(1)))
    return mail("box")


def _mbox(repeated, megabytes):
    return mail(gzipped("mail.mbox.gz", _MBOX, repeated, megabytes))


def _msg(*properties, **more):
    return mail(written("mail.msg", msg(*properties, **more)))


def _xls(*cells, **more):
    return mail(written("mail.xls", xls(*cells, **more)))


def _large_calendar():
    command = events(ics(""))
    _of_2_gb("calendar.ics")
    return command


def _html(body):
    return mail(written("mail.eml", message(1, body, "text/html")))


def _inspect(sample):
    return log(written("log.eval", zipped([("samples/1.json", json.dumps(_SAMPLE | sample))])))


def _parquet(text, rows):
    import pyarrow as pa
    from pyarrow import parquet

    column = pa.DictionaryArray.from_arrays([0] * rows, [text])
    table = pa.table({"prompt": column, "completion": column})
    parquet.write_table(table, "log.parquet", store_schema=False, dictionary_pagesize_limit=2**30)
    return log("log.parquet")


def _parquet_run():
    import pyarrow as pa
    from pyarrow import parquet

    numbers = pa.ListArray.from_arrays([0, 10**8], pa.nulls(10**8, pa.int64()))
    parquet.write_table(pa.table({"prompt": ["Go."], "completion": numbers}), "log.parquet")
    return log("log.parquet")


def _description():
    _of_2_gb("metadata.json")
    return log(written("results.jsonl", json.dumps(chat(1))))


# fmt: off
OVERSIZED = {
    "label set: 20 MB": ("2 MB", lambda: label_file(label_set(400_000))),
    "label set: 30,000 values": ("1,000", lambda: label_file(label_set(30_000))),
    "label set: 13 fields": ("12 fields", lambda: label_file(label_set(900, 13))),
    "label set: a million words": ("300,000", lambda: label_file(f"fields: [{'a,' * 10**6}]")),
    "label set: aliases": ("reference (*)", lambda: label_file(_ALIASES)),
    "label set: nested a million deep": ("levels", lambda: label_file("[" * 10**6)),
    "labelled mail: 200,000 values": ("1,000 values", lambda: [*mail(written("mail.csv", "text,kind\n" + "".join(f"Hi {n},k{n}\n" for n in range(200_000)))), "--label", "kind=kind"]),
    "labels: a table of 200 MB": ("100 MB", lambda: labels(written("labels.csv", "email_id,annotator,priority\n" + "e0,ann,high\n" * 17_000_000))),
    "mail: gzip of 20 GB": ("500 MB", lambda: mail(gzipped("mail.mbox.gz", _MBOX, "a", 20_000))),
    "mail: zip of 600 MB": ("500 MB", lambda: mail(written("mail.zip", zipped((f"{n}.eml", message(n, "a" * MEGABYTE)) for n in range(600))))),
    "mail: zip of 60,000 files": ("50,000", lambda: mail(written("mail.zip", zipped((f"{n}.eml", "") for n in range(60_000))))),
    "mail: zips 20 deep": ("4 deep", _nested_zips),
    "mail: tar with a name of 450 MB": ("1 MB", _tar_with_a_long_name),
    "mail: Maildir message of 2 GB": ("100 MB", _maildir),
    "mail: mbox with a line of 450 MB": ("100 MB", lambda: _mbox("a", 450)),
    "mail: mbox with 450 million lines": ("100 MB", lambda: _mbox("\n", 450)),
    "mail: mbox with 75 million From lines": ("100 MB", lambda: _mbox("From \n", 450)),
    "mail: mbox with From lines before headers": ("100 MB", lambda: _mbox("From a b\nA:\n", 450)),
    "mail: mbox with long From lines": ("100 MB", lambda: _mbox(f"From {'1:' * 3000} a\nA:\n", 450)),
    "mail: mbox with 13 million >From lines": ("2,000,000 lines", lambda: _mbox(">From \n", 90)),
    "mail: mbox with 95 MB of long >From lines": ("200,000", lambda: _mbox(f">From {'a' * 44}\n", 95)),
    "mail: mbox with 30 million bare CRs": ("2,000,000 lines", lambda: _mbox("\r--", 90)),
    "mail: text of 90 MB": ("200,000", lambda: mail(gzipped("mail.eml.gz", message(1), "a b ", 90))),
    "mail: subject of 90 MB": ("1 MB", lambda: mail(gzipped("mail.eml.gz", "Subject: ", "ab ", 90, "\n\nHi"))),
    "mail: 10 million headers": ("1 MB", lambda: mail(gzipped("mail.eml.gz", "Subject: a\n", "To: b\n", 60, "\nHi"))),
    "mail: 10 million MIME parts": ("2,000,000 lines", lambda: mail(gzipped("mail.eml.gz", message(1, "", "multipart/mixed; boundary=b"), "--b\n\na\n", 70))),
    "mail: HTML of 5 million tags": ("200,000 tags", lambda: _html("<p>a</p>" * 2_500_000)),
    "mail: HTML with 50 MB of text": ("200,000 characters", lambda: _html(f"<p>{'ab ' * 300_000}</p>" * 55)),
    "mail: HTML with an image of 90 MB": ("10,000,000 bytes", lambda: _html(f'<p>Hi<img src="{"a" * 90 * MEGABYTE}"><p>Bye')),
    "mail: HTML table padded to 2 GB": ("25,000,000", lambda: _html(f"<table><tr><td>{'a' * 100_000}<td>b{'<tr><td>a<td>b' * 20_000}</table>")),
    "mail: HTML with 5 GB of margins": ("25,000,000", lambda: _html('<p style="margin-top: 99999em">a</p>' * 50_000)),
    "mail: HTML indented by 5 GB": ("25,000,000", lambda: _html('<pre style="padding-left: 99999em">' + "a\n" * 50_000)),
    "mail: HTML paragraph of 90,000 parts": ("200,000 characters", lambda: _html(f"<b>{'a' * 200}</b>" * 90_000)),
    "mail: MIME parts 100,000 deep": ("1,000 multipart", lambda: mail(written("mail.eml", "Subject: a\n" + "".join(f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(100_000))))),
    "mail: MSG of 2 GB": ("100 MB", lambda: mail(_of_2_gb(written("mail.msg", msg({}))))),
    "mail: MSG with 90 MB of text": ("200,000 characters", lambda: _msg({0x1000: "😀" + "a b " * 23_000_000, 0x3FFD: 65001}, "utf-8")),
    "mail: MSG with 15 million headers": ("1 MB", lambda: _msg({0x007D: "To: b\n" * 15_000_000}, "ascii")),
    "mail: MSG with 90 MB of HTML": ("10,000,000 bytes", lambda: _msg({0x1013: b"<p>" + b"ab " * 30_000_000})),
    "mail: MSG with 90 MB of RTF": ("1 MB", lambda: _msg({0x1009: stored_rtf(b"a" * 90 * MEGABYTE)})),
    "mail: MSG whose RTF unpacks to 8 MB": ("2 MB", lambda: _msg({0x1009: packed_rtf(7_900_000)})),
    "mail: MSG whose RTF is slow to read": ("3 seconds", lambda: _msg({0x1009: stored_rtf(SLOW_RTF)})),
    "mail: MSG with 200,000 attachments": ("50,000 parts", lambda: _msg({}, attachments=["a"] * 200_000)),
    "mail: MSG with an endless table": ("too large", lambda: mail(written("mail.msg", with_endless_table(msg({}))))),
    "mail: CSV with a line of 450 MB": ("20 MB", lambda: mail(gzipped("mail.csv.gz", "id,text\n1,", "a", 450))),
    "mail: CSV with 15 million columns": ("16,384", lambda: mail(gzipped("mail.csv.gz", "text", ",", 15, "\n"))),
    "mail: XLSX with one far cell": ("20,000,000 cells", lambda: mail(written("mail.xlsx", xlsx(_FAR_CELL)))),
    "mail: XLSX that repeats 3 GB of text": ("500 MB", lambda: mail(written("mail.xlsx", xlsx('<row><c t="s"><v>0</v></c></row>' * 100_000, ["a" * 30_000])))),
    "mail: ODS that repeats a cell": ("20,000,000 cells", lambda: mail(written("mail.ods", ods("a", 90_000, 1000)))),
    "mail: XLS of 2 GB": ("100 MB", lambda: mail(_of_2_gb(written("mail.xls", xls(b""))))),
    "mail: XLS with one far cell": ("20,000,000 cells", lambda: _xls(text_cell(0, 0, 0) + text_cell(65_535, 2000, 0))),
    "mail: XLS that shows a sheet 100 times": ("20,000,000 cells", lambda: _xls(text_cell(0, 0, 0) + text_cell(65_535, 255, 0), sheets=100)),
    "mail: XLS that repeats 3 GB of text": ("500 MB", lambda: _xls(b"".join(text_cell(n // 2, n % 2, 0) for n in range(100_000)), ["a" * 30_000])),
    "mail: XLS with 7 million cells": ("4,000,000 records", lambda: _xls(text_cell(0, 0, 0) * 7_000_000)),
    "mail: XLS with 24 million empty records": ("4,000,000 records", lambda: _xls(record(0x0999) * 24_000_000)),
    "mail: XLS with 5 million shared texts": ("4,000,000 records", lambda: _xls(b"", [""] * 5_000_000)),
    "calendar: ICS of 2 GB": ("100 MB", _large_calendar),
    "calendar: ICS with 30 million lines": ("2,000,000 lines", lambda: events(ics("A:\n" * 30_000_000))),
    "calendar: ICS with a million events": ("2,000,000 lines", lambda: events(ics(*["SUMMARY:Lunch"] * 10**6))),
    "calendar: ICS with 95 MB of description": ("10 MB", lambda: events(ics("DESCRIPTION:😀" + "a" * 95 * MEGABYTE))),
    "calendar: ICS with 10 million extra dates": ("10 MB", lambda: events(ics("RDATE:" + "20270303," * 10**7))),
    "task: 20 MB": ("2 MB", lambda: tasks(task(150_000))),
    "task: 14,000 events": ("5000", lambda: tasks(task(14_000))),
    "task: aliases": ("reference (*)", lambda: tasks(_ALIASES)),
    "task: nested a million deep": ("levels", lambda: tasks('{"a":' * 300_000)),
    "task: a billion repeats": ("5,000", lambda: tasks(task(1, rule="FREQ=DAILY;COUNT=1000000000"))),
    "task: 50,000 calls": ("1,000", lambda: tasks(task(calls=50_000))),
    "log: gzip of 20 GB": ("500 MB", lambda: log(gzipped("log.jsonl.gz", "", " ", 20_000))),
    "log: JSON line of 450 MB": ("100 MB", lambda: log(gzipped("log.jsonl.gz", _CHAT, "a", 450))),
    "log: JSON document of 450 MB": ("100 MB", lambda: log(gzipped("log.json.gz", _CHAT, "a", 450))),
    "log: line of 30 million objects": ("5,000,000", lambda: log(gzipped("log.jsonl.gz", '{"messages": [', "{},", 90, "{}]}"))),
    "log: document of 30 million objects": ("5,000,000", lambda: log(gzipped("log.json.gz", '{"messages": [', "{},", 90, "{}]}"))),
    "log: nested a million deep": ("levels", lambda: log(written("log.json", '{"a":' * 10**6))),
    "log: chat of 600,000 messages": ("100,000", lambda: log(written("log.json", json.dumps(chat(300_000))))),
    "log: 450 MB of messages, one a line": ("100,000", lambda: log(gzipped("log.jsonl.gz", "", '{"role": "user", "content": "Hi"}\n', 450))),
    "log: trace of 450 MB": ("100 MB", lambda: log(gzipped("log.jsonl.gz", "", span(1, note="a" * 10_000), 450))),
    "log: text with a line of 450 MB": ("100 MB", lambda: log(gzipped("log.txt.gz", "[START] task=", "a", 450))),
    "log: hackathon episode of 300 MB": ("100 MB", lambda: log(gzipped("log.txt.gz", "[START] task=a\n", _STEP, 300, "[END] success=true\n"))),
    "log: Inspect sample of 400 MB": ("100 MB", lambda: _inspect({"input": "a" * 400 * MEGABYTE})),
    "log: Inspect attachment used 5,000 times": ("100 MB", lambda: _inspect({"attachments": {"a": "a" * MEGABYTE}, "messages": [{"role": "assistant", "content": "attachment://a"}] * 5000})),
    "log: Parquet that repeats 20 GB of text": ("500 MB", lambda: _parquet("a" * 10 * MEGABYTE, 1000)),
    "log: Parquet row of 100 million numbers": ("500 MB", _parquet_run),
    "log: metadata.json of 2 GB": ("100 MB", _description),
    "plug-in: observation of 200 MB": ("16 MB", lambda: game("'a' * 200 * 2**20")),
    "plug-in: a billion shared cells": ("1,000,000 values", lambda: game("[[[0] * 1000] * 1000] * 1000")),
    "plug-in: state that holds itself": ("levels", lambda: game("self.visible")),
    "plug-in: endless findings": ("1,000 findings", lambda: game(step="while True: yield Finding(kind='moved', reason='')"), _ERRORED_EPISODE),
    "plug-in: 2,000 actions": ("1,000 actions", lambda: game(actions=2000)),
    "plug-in: a billion steps": ("10,000 steps", lambda: game(steps=10**9)),
    "server: schema of 100 MB": ("16 MB", lambda: server_added(http_server(schema={"title": "a" * 100 * MEGABYTE}))),
    "server: observation of 100 MB": ("16 MB", lambda: server_played(http_server("a" * 100 * MEGABYTE))),
}
# fmt: on
