import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.commands import run_forked, run_fresh
from tests.plugins import look_again
from tests.postgres import Postgres, programs
from tests.scripted_model import ScriptedModel
from tests.servers import Server

# No test may reach a real model or calendar, or report to anyone.
for name in (
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
    "API_BASE_URL",
    "API_KEY",
    "HF_TOKEN",
    "MODEL_NAME",
    "PLAYTHROUGH_MODELS",
    "PLAYTHROUGH_CALDAV",
):
    os.environ.pop(name, None)
os.environ |= {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}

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
def database_url(request, tmp_path, monkeypatch):
    """No test may touch the store of whoever runs it."""
    url = f"sqlite:///{tmp_path}/test.db"
    if getattr(request, "param", None) == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("PLAYTHROUGH_DB", url)
    return url


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("migrated") / "empty.db"
    Store(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def store(database_url, migrated_file, tmp_path):
    # Migrating takes longer than most tests.
    if database_url.startswith("sqlite") and not (tmp_path / "test.db").exists():
        shutil.copy(migrated_file, tmp_path / "test.db")
    store = Store()
    yield store
    store.close()


@pytest.fixture
def service(store):
    return EpisodeService(store)


@pytest.fixture
def playthrough(tmp_path):
    """Run the real command. With `fresh`, in an interpreter that starts from nothing."""

    def run(*arguments, fresh=False):
        result = (run_fresh if fresh else run_forked)(list(map(str, arguments)), tmp_path)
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


@pytest.fixture
def model(monkeypatch):
    """A scripted endpoint, set as the one to use."""
    with ScriptedModel() as scripted:
        for name, value in scripted.settings.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture(scope="session")
def stock_server(tmp_path_factory):
    command = (sys.executable, "-P", Path(__file__).with_name("stock_server.py"))
    with Server(tmp_path_factory.mktemp("stock"), command, "/guess/health") as server:
        yield server


@pytest.fixture(scope="session")
def board_server(tmp_path_factory):
    command = (sys.executable, "-P", Path(__file__).with_name("board_server.py"))
    with Server(tmp_path_factory.mktemp("board"), command, "/noughts/health") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """A folder to install plug-ins in."""
    (folder := tmp_path / "plugins").mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    look_again()
    yield folder
    for name in [name for name in sys.modules if name.startswith("plugin_")]:
        del sys.modules[name]
    look_again()
