"""How each environment is drawn: the package here with its name exposes a `view`."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from envcore.ui.views.base import View

__all__ = ["View", "view_of"]


@cache
def view_of(env: str) -> View:
    module = f"{__name__}.{env}"
    view: View = import_module(module).view if find_spec(module) else View(env)
    return view
