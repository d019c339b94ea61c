"""The limits on one episode of a log, lowered. `checks.input_limits` tries the real ones."""

import gc
import io
import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from checks.limit_cases.writing import MEGABYTE, chat, span, zipped
from envcore.core.errors import TooLargeError
from envcore.formats.inputs import archive_limits, json_limits, json_records, json_stream
from envcore.formats.inputs.sources import Source
from envcore.formats.logs import hackathon, inspect_log, verifiers
from envcore.formats.logs.common import limits
from envcore.formats.logs.episode_import import import_episodes
from envcore.formats.logs.importing import files
from tests.logs import assistant, lines, load, reasons, simulation, tau2_results, user

LONG, VALUES, STEPS, UNPACKED = "1 MB", "2,000 keys and values", "20 steps", "4 MB"


@pytest.fixture(autouse=True)
def lower_limits(monkeypatch):
    for module in (
        json_limits,
        json_records,
        json_stream,
        files,
        hackathon,
        inspect_log,
        verifiers,
    ):
        monkeypatch.setattr(module, "MAX_DOCUMENT_BYTES", MEGABYTE)
    monkeypatch.setattr(json_limits, "MAX_VALUES", 2000)
    monkeypatch.setattr(limits, "MAX_STEPS", 20)
    monkeypatch.setattr(archive_limits, "MAX_UNPACKED_BYTES", 4 * MEGABYTE)


def saying(text):
    return {"messages": [user("Go."), assistant(text)]}


def conversation(traces, **attributes):
    one = span(0, **{"conversation.id": "talk"}, **attributes)
    return "".join(one.replace('"one"', f'"trace {n}"') for n in range(traces))


def with_values(count):
    return chat(1) | {"metadata": {"cells": [0] * count}}


def printed(steps, action="go"):
    step = "[STEP] step={} action={} reward=0.10 done=false error=null\n"
    middle = "".join(step.format(n + 1, action) for n in range(steps))
    return f"[START] task=a\n{middle}[END] success=true\n"


def inspect(**fields):
    sample = {"id": 1, "epoch": 1, "input": "Go.", **fields}
    return zipped([("samples/1.json", json.dumps(sample))])


def attached(times):
    messages = [assistant("attachment://a")] * times
    return inspect(attachments={"a": "a" * 100_000}, messages=messages)


def table(rows=1, **columns):
    row = {"prompt": "Go.", "completion": "Gone.", **columns}
    parquet.write_table(pa.Table.from_pylist([row] * rows), saved := io.BytesIO())
    return saved.getvalue()


def calls(count):
    made = [{"id": f"c{n}", "name": "find"} for n in range(count)]
    return lines({"messages": [assistant("", tool_calls=made)]})


def spans(count, **attributes):
    return "".join(span(number, **attributes) for number in range(count))


# For each: the file's suffix, how to make it, a size that is read, one that is not, the refusal.
CASES = {
    "line": ("jsonl", lambda n: lines(saying("a" * n)) * 2, 10**6, MEGABYTE, LONG),
    "document": ("json", lambda n: json.dumps(saying("a" * n)), 10**6, MEGABYTE + 99, LONG),
    "values of a line": ("jsonl", lambda n: lines(with_values(n)) * 2, 1900, 2000, VALUES),
    "values of a document": ("json", lambda n: json.dumps([with_values(n)]), 1900, 2000, VALUES),
    "messages": ("json", lambda n: json.dumps(chat(n)), 10, 11, STEPS),
    "calls": ("jsonl", calls, 20, 21, STEPS),
    "a message a line": ("jsonl", lambda n: lines(*[assistant("a")] * n), 20, 21, STEPS),
    "long messages": ("jsonl", lambda n: lines(*[assistant("a" * 10**5)] * n), 10, 11, LONG),
    "spans": ("jsonl", spans, 20, 21, STEPS),
    "long spans": ("jsonl", lambda n: spans(n, note="a" * 10**5), 10, 11, LONG),
    "traces": ("jsonl", conversation, 20, 21, STEPS),
    "long traces": ("jsonl", lambda n: conversation(n, note="a" * 10**5), 10, 11, LONG),
    "printed steps": ("txt", printed, 20, 21, STEPS),
    "long printed steps": ("txt", lambda n: printed(n, "a" * 10**5), 10, 11, LONG),
    "printed line": ("txt", lambda n: printed(1, "a" * n), 10**6, MEGABYTE, LONG),
    "Inspect sample": ("eval", lambda n: inspect(**saying("a" * n)), 10**6, MEGABYTE, LONG),
    "Inspect attachment": ("eval", attached, 10, 11, LONG),
    "Parquet row": ("parquet", lambda n: table(completion="a" * n), 10**6, MEGABYTE, LONG),
    "Parquet text": ("parquet", lambda n: table(n, completion="a" * 10**5), 2, 50, UNPACKED),
    "Parquet numbers": ("parquet", lambda n: table(ids=[None] * n + [1]), 9, 600_000, UNPACKED),
}


@pytest.mark.parametrize(("suffix", "make", "within", "past", "words"), CASES.values(), ids=CASES)
def test_a_limit(store, suffix, make, within, past, words):
    refused, episodes = load(store, make(past), f"log.{suffix}")
    assert (episodes, refused.failed) == ([], True)
    assert any(words in reason for reason in refused.skipped), refused.skipped
    read, episodes = load(store, make(within), f"log.{suffix}")
    assert episodes
    assert not read.skipped


@pytest.mark.parametrize("large", [saying("a" * MEGABYTE), with_values(2000), chat(11)])
def test_a_large_line_costs_only_itself_and_fails_the_import(store, large):
    report, episodes = load(store, lines(saying("One."), large, saying("Two.")))
    assert (len(episodes), report.skipped_count, report.failed) == (2, 1, True)


def test_the_values_of_a_list_are_counted_item_by_item(store):
    report, episodes = load(store, tau2_results("m", [simulation(str(n), 1) for n in range(60)]))
    assert (len(episodes), reasons(report.skipped)) == (60, {})


def test_marks_in_text_are_not_values(store):
    _, (episode,) = load(store, lines(saying("a, b: [c] " * 2000)))
    assert len(episode.steps) == 1


def test_a_large_description_beside_results(tmp_path):
    (tmp_path / "metadata.json").write_text(" " * (MEGABYTE + 1))
    with pytest.raises(TooLargeError, match=r"metadata\.json: It is over the limit of 1 MB"):
        verifiers.with_descriptions([tmp_path / "results.jsonl"])


def test_garbage_is_collected_seldom_only_during_an_import(store, monkeypatch):
    add, usual, during = store.episodes.add, gc.get_threshold(), []
    monkeypatch.setattr(
        store.episodes, "add", lambda episode: (during.append(gc.get_threshold()), add(episode))
    )
    import_episodes(store, [Source.of_bytes("a.json", json.dumps(chat(1)).encode())])
    assert during[0][0] > usual[0]
    assert gc.get_threshold() == usual
