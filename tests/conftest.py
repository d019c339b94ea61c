import subprocess

import pytest
from hypothesis import HealthCheck, settings

from envcore.play.desk import Desk
from envcore.store.store import Store
from tests.servers import PLAYTHROUGH, Server

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def database_url(tmp_path, monkeypatch):
    """No test may touch the store of whoever runs it."""
    url = f"sqlite:///{tmp_path}/test.db"
    monkeypatch.setenv("PLAYTHROUGH_DB", url)
    return url


@pytest.fixture
def store():
    store = Store()
    yield store
    store.close()


@pytest.fixture
def desk(store):
    return Desk(store)


@pytest.fixture
def playthrough(tmp_path):
    """Run the real command."""

    def run(*arguments):
        result = subprocess.run(
            [*PLAYTHROUGH, *map(str, arguments)], capture_output=True, text=True, cwd=tmp_path
        )
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def api_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("api")) as server:
        yield server


@pytest.fixture
def http(api_server):
    with api_server.client() as client:
        yield client
