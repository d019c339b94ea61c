"""What holds for a log of any format."""

import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envcore.formats.inputs import archive_limits
from envcore.formats.inputs.sources import Source
from envcore.formats.logs.episode_import import import_episodes
from envcore.formats.logs.importing.known import UNKNOWN
from tests.formats.test_benchmark_logs import inspect_sample
from tests.formats.test_chat_logs import SPELLINGS
from tests.formats.test_trace_logs import LOGS
from tests.formats.test_trainer_logs import ROLLOUTS
from tests.logs import lines, load, simulation, tau2_results
from tests.support import on_both_databases

SIMULATIONS = [simulation(str(task), task % 2) for task in range(6)]
WHOLE = {"a.json": tau2_results("m", SIMULATIONS), "a.jsonl": lines(*SIMULATIONS)}
RECORDS = [
    SIMULATIONS[0],
    inspect_sample(),
    ROLLOUTS[0],
    *SPELLINGS.values(),
    *LOGS["with the tool's span"],
]
ODD = [None, True, -1, 1e308, "", "x", "\0", "\ud800", [], [None], [[]], {}, {"type": 1}, [{}]]


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@on_both_databases
def test_importing_twice_adds_nothing_even_under_another_name(store):
    first, _ = load(store, WHOLE["a.json"], "a.json")
    again, _ = load(store, gzip.compress(WHOLE["a.json"].encode()), "copy.json.gz")
    assert (first.added, again.added, again.present, again.runs) == (6, 0, 6, first.runs)


def test_equal_rollouts_in_one_file_are_all_kept(store):
    for added in (3, 0):
        report, episodes = load(store, lines(*[ROLLOUTS[0]] * 3))
        assert (report.added, len({episode.id for episode in episodes})) == (added, 3)


def test_two_files_of_one_name_are_two_runs(store):
    first, _ = load(store, tau2_results("m", SIMULATIONS[:2]), "a.json")
    second, _ = load(store, tau2_results("n", SIMULATIONS[2:]), "a.json")
    assert [len(store.runs.episodes(run)) for run in first.runs + second.runs] == [2, 4]


@pytest.mark.parametrize("name", WHOLE)
def test_a_cut_off_file_keeps_its_whole_episodes_and_the_rest_can_follow(store, name):
    cut, kept = load(store, WHOLE[name][: WHOLE[name].index("order 4")], name)
    assert [episode.scenario.task_id for episode in kept] == ["0", "1", "2", "3"]
    assert cut.failed
    rest, _ = load(store, WHOLE[name], name)
    assert (rest.added, rest.present, rest.runs) == (2, 4, cut.runs)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", '{"weather": "fine"}'), ("a.txt", "Dear diary"), ("a.jsonl", '{"a": 1}\n' * 3)],
)
def test_an_unknown_shape_is_refused_with_the_known_ones(store, name, content):
    report, episodes = load(store, content, name)
    assert (episodes, report.failed, list(report.skipped)) == ([], True, [UNKNOWN])


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.jsonl.gz", gzip.compress),
        ("a.zip", lambda content: zipped("a.jsonl", content)),
        ("a.eval", lambda content: zipped("samples/1_epoch_1.json", content)),
    ],
)
def test_an_archive_that_unpacks_past_the_limit_is_refused(store, monkeypatch, name, pack):
    monkeypatch.setattr(archive_limits, "MAX_UNPACKED_BYTES", 1_000_000)
    report, episodes = load(store, pack(b" " * 5_000_000), name)
    (reason,) = report.skipped
    assert "unpacks past the limit" in reason
    assert report.failed
    assert not episodes


def test_progress_only_rises_and_ends_at_one(store):
    shares = []
    import_episodes(
        store, [Source.of_bytes("a.json", WHOLE["a.json"].encode())], None, shares.append
    )
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@given(record=st.sampled_from(RECORDS), data=st.data())
def test_a_record_with_any_odd_value_is_imported_or_explained(store, record, data):
    record = json.loads(json.dumps(record))
    holder, key = data.draw(st.sampled_from(list(places(record))))
    holder[key] = data.draw(st.sampled_from(ODD))
    report, episodes = load(store, lines(record))
    assert episodes or report.skipped
