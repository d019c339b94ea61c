"""Writes docs/python-api.md from the public names and their docstrings."""

import ast
import inspect
from importlib import import_module
from itertools import pairwise
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "python-api.md"
MODULES = ("envcore", "envcore.adapters.gymnasium", "envcore.adapters.trl")
OPENING = """# Python reference

These names are the public interface, and keep working in later releases.
Every other submodule is internal. [API](api.md) has examples, and the options of a reset.

This page is made from the docstrings by `python -m scripts.api_reference`.
"""


def reference():
    parts = [OPENING]
    for name in MODULES:
        module = import_module(name)
        parts.append(f"## {name}\n")
        parts += (
            entry(getattr(module, public)) for public in sorted(module.__all__, key=str.lower)
        )
    return "\n".join(parts)


def entry(thing):
    (node,) = ast.parse(inspect.getsource(thing)).body
    lines = [f"### {node.name}", ""]
    if isinstance(node, ast.FunctionDef):
        return "\n".join([*lines, f"`{signature(node)}`", "", docstring(node), ""])
    lines += [docstring(node), ""]
    if issubclass(thing, Exception):
        lines += [f"It is a {' and a '.join(f'`{ast.unparse(base)}`' for base in node.bases)}.", ""]
    members = [
        f"- `{name}`{': ' * bool(about)}{' '.join(about.split())}"
        for name, about in members_of(node)
    ]
    return "\n".join(lines + members + [""] * bool(members))


def members_of(node):
    for member, following in pairwise([*node.body, None]):
        if isinstance(member, ast.AnnAssign):
            is_described = isinstance(following, ast.Expr)
            yield (
                ast.unparse(member),
                inspect.cleandoc(following.value.value) if is_described else "",
            )
        elif isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            is_property = "property" in map(ast.unparse, member.decorator_list)
            yield member.name if is_property else signature(member), docstring(member)
        elif getattr(member, "name", None) == "__init__" and ast.get_docstring(member):
            yield signature(member).replace("__init__", node.name), docstring(member)


def signature(node):
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ")
    return f"{node.name}({arguments}) -> {ast.unparse(node.returns)}".removesuffix(" -> None")


def docstring(node):
    if not (text := ast.get_docstring(node)):
        raise ValueError(f"{node.name} is public, and has no docstring.")
    return text


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
