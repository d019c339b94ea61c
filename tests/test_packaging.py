import re
import shutil
import subprocess
import sys
import zipfile

from tests.servers import dashboard
from tests.support import ANSWER, ROOT


def test_a_wheel_of_what_the_dockerfile_copies_serves_pages_and_data_from_any_folder(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    for line in re.findall(r"^COPY (.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in line.split():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    installed = tmp_path / "installed"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    app = installed / "envcore" / "_app"
    assert (app / ".streamlit" / "config.toml").is_file()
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
