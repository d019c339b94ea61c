"""Inputs within the limits: for each, its usual size, and how to make it at any size."""

import json
import tarfile
from pathlib import Path

from benchmarks.log_import import long_simulation
from benchmarks.mail_import import write_mbox
from checks.limit_cases.commands import events, label_file, labels, log, mail, server_played, tasks
from checks.limit_cases.compound_files import msg, text_cell, xls
from checks.limit_cases.writing import (
    chat,
    game,
    http_server,
    ics,
    message,
    span,
    task,
    written,
    xlsx,
    zipped,
)
from tests.logs import assistant, lines, tau2_results


def _each(count, text):
    return "".join(map(text, range(count)))


def _label_set(count):
    """With examples, since bare values are read too quickly to measure."""
    value = "{description: A question., examples: [Where, When, Why, How, Who]}"
    values = _each(count, lambda n: f"      value {n}: {value}\n")
    return label_file("fields:\n" + _each(12, lambda n: f"  field{n}:\n    values:\n{values}"))


def _mbox(count):
    write_mbox(Path("mail.mbox"), count)
    return mail("mail.mbox")


def _maildir(count):
    Path("box/cur").mkdir(parents=True)
    for number in range(count):
        written(f"box/cur/{number}", message(number))
    return mail("box")


def _tar(count):
    _maildir(count)
    with tarfile.open("mail.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add("box")
    return mail("mail.tar.gz")


def _zip(count):
    return mail(written("mail.zip", zipped((f"{n}.eml", message(n)) for n in range(count))))


def _sheet(count):
    rows = _each(count + 1, lambda n: f'<row><c t="s"><v>{n}</v></c></row>')
    return mail(written("mail.xlsx", xlsx(rows, ["text", *(f"Hi {n}" for n in range(count))])))


def _old_sheet(count):
    cells = b"".join(text_cell(n, 0, n) for n in range(count + 1))
    return mail(written("mail.xls", xls(cells, ["text", *(f"Hi {n}" for n in range(count))])))


def _attachments(count):
    return mail(written("mail.msg", msg({}, attachments=[f"{n}.pdf" for n in range(count)])))


def _html_table(count):
    return mail(written("mail.eml", message(1, "<table>" + "<tr><td>a<td>b" * count, "text/html")))


def _labelled_mail(count):
    rows = _each(count, lambda n: f"Where is order {n}?,kind {n % 77}\n")
    return [*mail(written("mail.csv", f"text,kind\n{rows}")), "--label", "kind=kind"]


def _labels(count):
    rows = _each(count, lambda n: f"e{n // 2},annotator {n % 2},high\n")
    return labels(written("labels.csv", f"email_id,annotator,priority\n{rows}"), count // 2 + 1)


def _annotators(count):
    rows = _each(count, lambda n: f"e{n},annotator {n},high\n")
    return labels(written("labels.csv", f"email_id,annotator,priority\n{rows}"), count)


def _own_keys(count):
    rows = ({"text": f"Hi {n}", f"note {n}": 1} for n in range(count))
    return mail(written("mail.jsonl", lines(*rows)))


def _tau2(count):
    return log(written("log.json", tau2_results("m", list(map(long_simulation, range(count))))))


def _inspect(count):
    samples = ({"id": n, "epoch": 1, "input": "Go.", **chat(5)} for n in range(count))
    members = ((f"samples/{sample['id']}.json", json.dumps(sample)) for sample in samples)
    return log(written("log.eval", zipped(members)))


def _parquet(count):
    import pyarrow as pa
    from pyarrow import parquet

    rows = [{"prompt": f"{n} + 1?", "completion": str(n + 1), "reward": 1} for n in range(count)]
    parquet.write_table(pa.Table.from_pylist(rows), "log.parquet")
    return log("log.parquet")


def _late_results(count):
    calls = [assistant("", tool_calls=[{"id": f"c{n}", "name": "find"}]) for n in range(count)]
    results = [{"role": "tool", "tool_call_id": f"c{n}", "content": "Yes"} for n in range(count)]
    return log(written("log.json", json.dumps({"messages": calls + results[::-1]})))


def _atif(count):
    calls = [{"tool_call_id": f"c{n}", "function_name": "find"} for n in range(count)]
    results = [{"source_call_id": f"c{n}", "content": "Yes"} for n in range(count)]
    step = {"source": "agent", "tool_calls": calls, "observation": {"results": results}}
    return log(written("log.json", json.dumps({"agent": {"name": "a"}, "steps": [step]})))


def _hackathon(count):
    steps = _each(count, lambda n: f"[STEP] step={n} action=go reward=0.10 done=false\n")
    return log(written("log.txt", f"[START] task=a\n{steps}[END] success=true\n"))


def _schema(count):
    fields = {f"f{n}": {"type": "integer"} for n in range(count)}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return server_played(http_server(schema=schema), steps=40)


def _recursive_schema(count):
    fields = {f"f{n}": {"$ref": "#/$defs/A"} for n in range(count)}
    node = {"type": "object", "properties": fields, "required": list(fields)}
    return server_played(http_server(schema=node | {"$defs": {"A": node}}))


GROWING = {
    "label set: values in each of 12 fields": (100, _label_set),
    "labelled mail: CSV rows": (1500, _labelled_mail),
    "labels: rows": (2000, _labels),
    "labels: annotators": (600, _annotators),
    "mail: mbox messages": (2000, _mbox),
    "mail: Maildir messages": (1500, _maildir),
    "mail: zip messages": (1500, _zip),
    "mail: tar.gz messages": (1000, _tar),
    "mail: rows of an HTML table": (1500, _html_table),
    "mail: XLSX rows": (2000, _sheet),
    "mail: XLS rows": (2000, _old_sheet),
    "mail: attachments of one MSG": (2000, _attachments),
    "mail: JSON rows, each with a key of its own": (1500, _own_keys),
    "calendar: ICS events": (1500, lambda n: events(ics(*["SUMMARY:Lunch"] * n))),
    "task: events and calendars": (500, lambda n: tasks(task(n, n))),
    "task: endless daily series": (300, lambda n: tasks(task(n, rule="FREQ=DAILY"))),
    "log: tau2-bench simulations": (30, _tau2),
    "log: Inspect samples": (150, _inspect),
    "log: Parquet rows": (400, _parquet),
    # With fewer steps, Python collects no garbage in full, which then adds a fixed cost a step.
    "log: turns of one chat": (5000, lambda n: log(written("log.json", json.dumps(chat(n))))),
    "log: calls that are answered late": (5000, _late_results),
    "log: calls in one ATIF step": (5000, _atif),
    "log: spans of one trace": (1500, lambda n: log(written("log.jsonl", _each(n, span)))),
    "log: hackathon steps": (1500, _hackathon),
    "plug-in: cells observed": (5000, lambda n: game(f"list(range({n}))")),
    "plug-in: steps": (500, lambda n: game(steps=n)),
    "plug-in: kinds of action": (100, lambda n: game(actions=n)),
    "server: cells observed": (30_000, lambda n: server_played(http_server(list(range(n))))),
    "server: fields that refer to their own schema": (30, _recursive_schema),
    "server: fields of the schema": (400, _schema),
}
