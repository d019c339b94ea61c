import re
import shutil
import subprocess
import sys
import zipfile

import yaml
from openenv.cli.commands import push

from client import PlaythroughEnv
from tests.servers import dashboard
from tests.support import ANSWER, ROOT

SETTINGS = ".streamlit/config.toml"


def test_a_wheel_of_what_openenv_pushes_serves_pages_and_data_from_any_folder(tmp_path):
    source, pushed = tmp_path / "source", tmp_path / "pushed"
    source.mkdir()
    assert push._validate_openenv_directory(ROOT)[0] == "playthrough"
    left_out = push._load_ignore_patterns(ROOT, ".gitignore")
    push._prepare_staging_directory(ROOT, "playthrough", pushed, left_out)
    space = yaml.safe_load((pushed / "README.md").read_text().split("---")[1])
    assert (space["sdk"], space["base_path"]) == ("docker", "/")
    assert f'"--port", "{space["app_port"]}"' in (pushed / "Dockerfile").read_text()
    assert not (pushed / "node_modules").exists()
    for line in re.findall(r"^COPY (.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in line.split():
            shutil.move(pushed / name, source / name)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    installed = tmp_path / "installed"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    app = installed / "envcore" / "_app"
    assert (app / SETTINGS).read_text() == (ROOT / SETTINGS).read_text()
    assert {p.name for p in app.glob("pages/*.py")} == {p.name for p in ROOT.glob("pages/*.py")}
    # Only this copy has this mark, so the reply shows which one is running.
    rules = app / "data" / "rules" / "email" / "classic.toml"
    rules.write_text(rules.read_text().replace('component = "time"', 'component = "wheel time"'))

    settings = {"PYTHONPATH": str(installed), "SPACE_HOST": "space.example"}
    with dashboard(tmp_path, **settings) as server, server.client() as http:
        framed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}
        assert http.get("/", headers=framed).status_code == 403
        assert http.get("/", headers={**framed, "Host": "space.example"}).status_code == 200
        assert "<html" in http.get("/play").text
        http.post("/reset")
        assert "wheel time" in http.post("/step", json=ANSWER).text
        with PlaythroughEnv(server.url, "calendar").sync() as env:
            assert "task" in env.reset(seed=1).observation
