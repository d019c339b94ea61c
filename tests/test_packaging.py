import subprocess
import sys
import zipfile

from tests.servers import dashboard
from tests.support import ANSWER, ROOT


def test_the_wheel_serves_pages_theme_and_data_from_any_folder(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "installed"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    app = installed / "envcore" / "_app"
    assert (app / ".streamlit" / "config.toml").is_file()
    assert {p.name for p in app.glob("pages/*.py")} == {p.name for p in ROOT.glob("pages/*.py")}
    # Only this copy has this mark, so the reply shows which one is running.
    rules = app / "data" / "rules" / "email" / "classic.toml"
    rules.write_text(rules.read_text().replace('component = "time"', 'component = "wheel time"'))

    with dashboard(tmp_path, PYTHONPATH=str(installed)) as server, server.client() as http:
        assert "<html" in http.get("/play").text
        http.post("/reset")
        assert "wheel time" in http.post("/step", json=ANSWER).text
