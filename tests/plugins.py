"""Plug-ins for tests, installed where only the test can find them."""

import importlib
import os
import shutil
import site
import subprocess
import venv

from envcore import registry
from envcore.core.paths import DATA

CODEBREAKER = (DATA / "scaffold" / "game.py").read_text(encoding="utf-8")


def changed(*pairs, source=CODEBREAKER):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def install(folder, name, source=CODEBREAKER, game="Codebreaker"):
    """As pip would leave it. `folder` must be on the path of whoever is to find it."""
    module, record = folder / f"plugin_{name}", folder / f"plugin_{name}-1.dist-info"
    for made in (module, record):
        made.mkdir(parents=True)
    (module / "__init__.py").write_text(source, encoding="utf-8")
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: plugin_{name}\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[playthrough.envs]\n{name} = {module.name}:{game}\n")
    look_again()
    return module


def uninstall(folder, name):
    shutil.rmtree(folder / f"plugin_{name}-1.dist-info")
    look_again()


def look_again():
    """As a restart would."""
    importlib.invalidate_caches()
    registry._entries.cache_clear()
    registry._loaded.cache_clear()


class VirtualEnvironment:
    """A new one, which borrows this one's packages so that nothing need be downloaded."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = folder / "bin" / "python"
        borrowed = "".join(f"site.addsitedir({path!r}); " for path in site.getsitepackages())
        (next(folder.glob("lib/*/site-packages")) / "all.pth").write_text(
            f"import site; {borrowed}"
        )
        for command, module in (("playthrough", "envcore"), ("pip", "pip"), ("pytest", "pytest")):
            (script := folder / "bin" / command).write_text(
                f'#!/bin/sh\nexec "{self.python}" -P -m {module} "$@"\n'
            )
            script.chmod(0o755)
        self.settings = {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",
        }

    def run(self, script, folder, **settings):
        env = os.environ | self.settings | settings
        done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout.decode()
