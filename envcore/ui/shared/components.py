"""Our browser components: plain JavaScript in assets/, with no build step.

They draw what changes at every step. Native elements took three to six times as long as a
one-button page, most of it in rebuilding the Plotly chart, which `plot.js` updates in place.
"""

import re
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit.components.v2.types import ComponentRenderer

from envcore import registry
from envcore.core.data import Json
from envcore.ui.shared.markup import tag

ASSETS = Path(__file__).parent.parent / "assets"
PICKERS = ("value_search", "picker", "pickers")
_IMPORT = re.compile(r"^import .*;$", re.MULTILINE)
_DEFAULT_EXPORT = re.compile(r"^export default ", re.MULTILINE)
_PLOTLY = f"/assets/plotly-{version('plotly')}.js"


def _serve_plotly(request: Request) -> FileResponse:
    path = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(path), headers={"Cache-Control": "max-age=31536000, immutable"})


PLOTLY_ROUTE = Route(_PLOTLY, _serve_plotly)


@cache
def asset_files() -> dict[str, Path]:
    """Ours, and those in `assets` beside each environment's view, which need not be imported."""
    views = (find_spec(env.view.partition(":")[0]) for env in registry.environments() if env.view)
    folders = [*(Path(view.origin).with_name("assets") for view in views if view and view.origin)]
    found = ((folder, file) for folder in (*folders, ASSETS) for file in folder.rglob("*.*"))
    return {file.relative_to(folder).as_posix(): file for folder, file in found}


@cache
def asset(name: str) -> str:
    return asset_files()[name].read_text(encoding="utf-8")


@cache
def component(name: str, html: str, *helpers: str) -> ComponentRenderer:
    """assets/NAME.js, after the scripts that it uses. It shares the page's styles."""
    # Streamlit takes one script, so modules are joined, and their imports are then not needed.
    joined = "\n".join(asset(f"{part}.js") for part in ("clean_runs", "keys", *helpers, name))
    script = _DEFAULT_EXPORT.sub("const runComponent = ", _IMPORT.sub("", joined))
    script += "\nexport default withCleanRuns(runComponent);"
    return st.components.v2.component(name, html=html, js=script, isolate_styles=False)


def chart(figure: Json | None, description: str) -> Json:
    """What `showChart` in plot.js takes."""
    return {"figure": figure, "description": description, "library": _PLOTLY}


def linked_chart(figure: Json, description: str) -> None:
    """A chart whose points lead to the addresses in their `customdata`."""
    draw = component("linked_chart", tag("div.plot.linked"), "plot")
    draw(key=f"chart-{description}", data=chart(figure, description))
