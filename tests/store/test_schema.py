import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from envcore.core.errors import StoreError
from envcore.store import schema, tables
from envcore.store.store import Store
from tests.support import on_both_databases


@on_both_databases
def test_the_migrations_build_the_tables_that_queries_use(store):
    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        if connection.dialect.name == "sqlite":
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    assert ScriptDirectory(str(schema.MIGRATIONS)).get_current_head() == schema.REVISIONS[-1]


def test_a_store_from_a_newer_release_is_refused_and_left_untouched(tmp_path, playthrough):
    Store().close()
    path = tmp_path / "test.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
        connection.execute("PRAGMA journal_mode=DELETE")
    before = path.read_bytes()
    for command in (["verify"], ["api"], []):
        result = playthrough(*command)
        assert result.returncode == 1
        assert "newer release" in result.stderr
    assert path.read_bytes() == before


def test_several_processes_can_make_one_store_at_once(store, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTHROUGH_DB", f"sqlite:///{tmp_path}/new folder/100%.db")
    script = "import envcore; envcore.make('email', store=True).reset()"
    processes = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert Store().listings.count() == 4


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("play.db", "should be a URL"),
        ("mysql://here/x", "SQLite or a PostgreSQL"),
        ("sqlite://", "must name a file"),
        ("sqlite:///{folder}/notes.txt", "not a database"),
        ("sqlite:///{folder}/notes.txt/play.db", "folder cannot be made"),
    ],
)
def test_a_store_that_cannot_be_opened_says_why(tmp_path, url, cause):
    (tmp_path / "notes.txt").write_text("These are my notes, and no database. " * 9)
    with pytest.raises(StoreError, match=cause):
        Store(url.format(folder=tmp_path))
