"""How each environment is drawn: the package here with its name exposes a `view`."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from envcore import registry
from envcore.envs.openenv.environment import PREFIX
from envcore.ui.views.base import View
from envcore.ui.views.schema_view import RemoteView

__all__ = ["View", "view_of"]


@cache
def view_of(env: str) -> View:
    module = f"envcore.envs.{env}.view"
    if env.startswith(PREFIX):
        return RemoteView(env)
    has_own = env in registry.PACKAGES and find_spec(module)
    view: View = import_module(module).view if has_own else View(env)
    return view
