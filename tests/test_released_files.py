"""What a release stored must open, whole, in every later one. Never rewrite these files."""

import gzip
import json

import pytest

from envcore.annotation.projects import named
from envcore.formats.gold import gold_table
from envcore.formats.inputs.sources import Source
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.runtime.service import EpisodeService
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from envcore.ui.replay.offline import offline_page
from tests.support import ANSWER, ROOT, holds

RELEASES = sorted((ROOT / "tests" / "released").iterdir())
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def unpacked(release, name):
    return gzip.decompress((release / f"{name}.gz").read_bytes())


def assert_has_the_episodes(store, release):
    then = list(map(json.loads, unpacked(release, "episodes.jsonl").splitlines()))
    episode_ids = [episode["header"]["id"] for episode in then]
    assert holds(list(map(json.loads, export_episodes(store, episode_ids))), then)
    service = EpisodeService(store)
    assert [service.verify(key).outcome for key in episode_ids] == ["verified"] * 4 + ["skipped"]
    assert all("Autoplay" in offline_page(service.view(key)) for key in episode_ids)


@every_release
def test_its_episode_file_imports(store, release):
    report, _ = import_episodes(
        store, [Source.of_bytes("a.jsonl", unpacked(release, "episodes.jsonl"))]
    )
    assert not report.failed
    assert_has_the_episodes(store, release)


@every_release
def test_its_store_opens(tmp_path, release):
    (tmp_path / "test.db").write_bytes(unpacked(release, "store.db"))
    store = Store()
    assert_has_the_episodes(store, release)
    assert [row["annotators"] for row in gold_table(store, named(store, "mine"), 1).rows] == [
        ["Ana"]
    ] * 3
    assert len(store.results.newest(Selection(tag="kept"), None)) == 1
    assert (list(store.rules("email")), store.users.all()[0].name) == (["unclamped"], "Ana")
    assert len(EpisodeService(store).step("unfinished", ANSWER).steps) == 2
