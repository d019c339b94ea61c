"""PostgreSQL as teams really reach it: through PgBouncer, or with options in the URL."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from envcore.annotation.queue import Queue
from envcore.core.errors import StoreBusyError
from envcore.runtime.service import EpisodeService
from envcore.store import compacting, tables, waiting
from envcore.store.store import Store
from tests.annotation.mail import label_all, mail_project
from tests.postgres import PgBouncer
from tests.support import ANSWER, take_steps


@pytest.fixture
def bouncer(postgres):
    if not PgBouncer.program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed.")
    with PgBouncer(postgres) as running:
        yield running


def test_a_store_is_made_played_and_labelled_behind_pgbouncer(postgres, bouncer):
    with closing(Store(bouncer.before(postgres.new_database("template0")))) as store:
        service = EpisodeService(store)

        def play(seed):
            episode = service.start("email", {"seed": seed}, "agent")
            return service.verify(take_steps(service, episode.id, "oracle", 0).id).outcome

        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(play, range(16))) == ["verified"] * 16
        assert len(label_all(Queue(store, mail_project(store, 4, overlap=1)), "Ana")) == 4
        compacting.compact(store.database)
        assert store.listings.count() == 16


def test_behind_pgbouncer_a_lock_times_out_and_other_clients_keep_their_settings(
    postgres, bouncer, monkeypatch
):
    monkeypatch.setattr(waiting, "LIMIT_SECONDS", 0.2)
    url = bouncer.before(direct := postgres.new_database())
    with closing(Store(url)) as store, closing(Store(direct)) as other:
        service = EpisodeService(store)
        episode = service.start("email", {}, "http")
        with other.database.writing() as connection:
            connection.execute(tables.episodes.update().values(player="busy"))
            with pytest.raises(StoreBusyError):
                service.step(episode.id, ANSWER)
        assert len(service.step(episode.id, ANSWER).steps) == 1
    with psycopg.connect(url, autocommit=True) as neighbour:
        assert {neighbour.execute("SHOW lock_timeout").fetchone()[0] for _ in range(4)} == {"0"}


def test_the_options_of_a_url_are_kept(postgres):
    url = postgres.new_database("template0")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE SCHEMA team")
    with closing(Store(f"{url}?options=-csearch_path%3Dteam")) as store:
        EpisodeService(store).start("email", {}, "http")
        with store.database.reading() as connection:
            assert connection.scalar(sa.text("SELECT count(*) FROM team.episodes")) == 1
            assert sa.inspect(connection).get_table_names("public") == []
