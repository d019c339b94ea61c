"""How environments are drawn: by the view that one names, or else from its schemas."""

from functools import cache

from envcore import registry
from envcore.ui.views.base import View

__all__ = ["View", "view_of"]


@cache
def view_of(env: str) -> View:
    view: type[View] = registry.part(env, "view") or View
    return view(env)
