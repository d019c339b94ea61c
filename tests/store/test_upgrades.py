"""The first release's store, brought up to date on both databases."""

import gzip
import json
import logging
import signal
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from envcore.formats.logs.episode_file import export_episodes
from envcore.store import progress, schema
from envcore.store.engines import engine_for
from envcore.store.episodes.reindexing import reindex
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from tests.support import ROOT, holds

RELEASE = ROOT / "tests" / "released" / "0.1.0"
KILLED_LATE = """
import os, signal, sys
from envcore.store import progress, store

def advance(self, count):
    if "tallies" in self._doing:
        os.kill(os.getpid(), signal.SIGKILL)

progress.Progress.advance = advance
store.Store(sys.argv[1])
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/old.db"
    return request.getfixturevalue("postgres").new_database("template0")


def reflected(connection):
    found = sa.MetaData()
    found.reflect(connection, only=lambda name, _: name != "alembic_version")
    return found


def fill_as_released(url, folder, revision="0007"):
    """With as much of the released store as that schema has room for."""
    (folder / "released.db").write_bytes(gzip.decompress((RELEASE / "store.db.gz").read_bytes()))
    source, target = engine_for(f"sqlite:///{folder}/released.db"), engine_for(url)
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        config.set_main_option("script_location", str(schema.MIGRATIONS))
        command.upgrade(config, revision)
        released = reflected(reading).tables
        for table in reflected(writing).sorted_tables:
            query = sa.select(*released[table.name].c[tuple(table.c.keys())])
            for row in reading.execute(query).mappings():
                writing.execute(table.insert(), {k: v for k, v in row.items() if v is not None})
    source.dispose()
    target.dispose()


def contents(url):
    with (engine := engine_for(url)).connect() as connection:
        tables = reflected(connection).sorted_tables
        found = {t.name: sorted(map(repr, connection.execute(t.select()))) for t in tables}
    engine.dispose()
    return found


def released_episodes():
    return list(
        map(json.loads, gzip.decompress((RELEASE / "episodes.jsonl.gz").read_bytes()).splitlines())
    )


def what_runs_shows(store):
    everything = Selection()
    tallies = store.results.tallies(everything)
    return (
        [tallies.counts(kind) for kind in ("component", "confusion", "failure", "difficulty")],
        store.results.groups(everything, "env", "player"),
        store.results.search(everything, "the"),
        list(store.results.to_price(everything)),
    )


def test_an_upgrade_that_is_killed_loses_nothing_and_the_next_shows_progress(
    empty_url, tmp_path, monkeypatch, caplog
):
    fill_as_released(empty_url, tmp_path)
    before = contents(empty_url)
    killed = subprocess.run([sys.executable, "-c", KILLED_LATE, empty_url], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert contents(empty_url) == before

    monkeypatch.setattr(progress, "EVERY_SECONDS", 0)
    with caplog.at_level(logging.INFO, "envcore"), closing(Store(empty_url)) as store:
        then = released_episodes()
        now = export_episodes(store, [episode["header"]["id"] for episode in then])
        assert holds(list(map(json.loads, now)), then)
        assert "from schema 0007" in caplog.text
        assert "steps of episodes: 6 of 6." in caplog.text

        migrated = what_runs_shows(store)
        assert all(migrated)
        assert reindex(store.database).count == 5
        assert what_runs_shows(store) == migrated


def test_a_store_from_before_the_index_gets_one(tmp_path):
    fill_as_released(url := f"sqlite:///{tmp_path}/old.db", tmp_path, "0001")
    with closing(Store(url)) as store:
        ended = {one["header"]["id"] for one in released_episodes() if one["status"] != "open"}
        assert set(store.results.newest(Selection(), None)) == ended
